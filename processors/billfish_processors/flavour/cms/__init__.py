"""The b taggers of CMS, after C. Saout's overview at ACAT 2008."""
