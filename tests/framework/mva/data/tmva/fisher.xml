<?xml version="1.0"?>
<MethodSetup Method="Fisher::fisher">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.40/00 [403456]"/>
    <Info name="Training events" value="120"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="Yes">U(b)</Option>
    <Option name="H" modified="No">False</Option>
    <Option name="CreateMVAPdfs" modified="Yes">True</Option>
    <Option name="IgnoreNegWeightsInTraining" modified="No">False</Option>
    <Option name="Method" modified="No">Fisher</Option>
  </Options>
  <Variables NVar="4">
    <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-2.09613800e+00" Max="3.10373497e+00"/>
    <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-2.89609861e+00" Max="4.03084755e+00"/>
    <Variable VarIndex="2" Expression="c" Label="c" Title="c" Unit="" Internal="c" Type="F" Min="1.84951313e-02" Max="8.67568874e+00"/>
    <Variable VarIndex="3" Expression="n" Label="n" Title="n" Unit="" Internal="n" Type="F" Min="0.00000000e+00" Max="3.00000000e+00"/>
  </Variables>
  <Spectators NSpec="1">
    <Spectator SpecIndex="0" Expression="s" Label="s" Title="s" Unit="" Internal="s" Type="F" Min="9.91696306e-03" Max="9.76976156e-01"/>
  </Spectators>
  <Classes NClass="2">
    <Class Name="Signal" Index="0"/>
    <Class Name="Background" Index="1"/>
  </Classes>
  <Transformations NTransformations="1">
    <Transform Name="Gauss" FlatOrGauss="Flat">
      <Selection>
        <Input NInputs="1">
          <Input Type="Variable" Label="b" Expression="b"/>
        </Input>
        <Output NOutputs="1">
          <Output Type="Variable" Label="b" Expression="b"/>
        </Output>
      </Selection>
      <Variable VarIndex="0">
        <CumulativePDF_cls0>
          <PDF Name="GaussTransform var0 cls0" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls0_original" NBins="7" XMin="-2.8961985111236572e+00" XMax="2.4570977687835693e+00" HasEquidistantBins="0">
              1.09433964e-01 2.45283023e-01 3.95283014e-01 5.47169805e-01 6.98113203e-01 8.49056602e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="7">
              -2.89619851e+00 -2.89609861e+00 -1.01058459e+00 -3.70927274e-01 -6.22391179e-02 4.24499065e-01 1.21134615e+00 2.45709777e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls0>
        <CumulativePDF_cls1>
          <PDF Name="GaussTransform var0 cls1" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls1_original" NBins="7" XMin="-2.6146495342254639e+00" XMax="4.0308475494384766e+00" HasEquidistantBins="0">
              1.09433964e-01 2.45283023e-01 3.95283014e-01 5.47169805e-01 6.98113203e-01 8.49056602e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="7">
              -2.61464953e+00 -2.61454964e+00 -9.48324800e-01 -4.06687349e-01 -2.12211117e-01 5.46105087e-01 1.29409480e+00 4.03084755e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls1>
        <CumulativePDF_cls2>
          <PDF Name="GaussTransform var0 cls2" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls2_original" NBins="13" XMin="-2.8961985111236572e+00" XMax="4.0308475494384766e+00" HasEquidistantBins="0">
              5.74257411e-02 1.28712878e-01 2.07425743e-01 2.87128717e-01 3.66336644e-01 4.45544541e-01 5.24752498e-01 6.03960395e-01 6.83168292e-01 7.62376249e-01 8.41584146e-01 9.20792103e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="13">
              -2.89619851e+00 -2.89609861e+00 -1.43991804e+00 -9.79943514e-01 -5.49457371e-01 -3.72236937e-01 -2.49797150e-01 -1.04234584e-01 1.40990108e-01 4.66135472e-01 7.55028307e-01 1.29409480e+00 1.64553869e+00 4.03084755e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls2>
      </Variable>
    </Transform>
  </Transformations>
  <MVAPdfs>
    <PDF Name="fisher_PDFSig" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="2" KDE_type="1" KDE_iter="1" KDE_border="1" KDE_finefactor="1.0000000000000000e+00">
      <Histogram Name="Fisher_tr_S_original" NBins="8" XMin="-8.1438702344894409e-01" XMax="9.0622502565383911e-01" HasEquidistantBins="1">
        0.00000000e+00 2.36415676e-01 6.30441803e-01 7.88052254e-01 8.66857479e-01 9.45662705e-01 8.66857479e-01 3.15220902e-01 
      </Histogram>
    </PDF>
    <PDF Name="fisher_PDFBkg" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="2" KDE_type="1" KDE_iter="1" KDE_border="1" KDE_finefactor="1.0000000000000000e+00">
      <Histogram Name="Fisher_tr_B_original" NBins="8" XMin="-8.1438702344894409e-01" XMax="9.0622502565383911e-01" HasEquidistantBins="1">
        3.09967220e-01 1.16237707e+00 1.23986888e+00 1.00739346e+00 5.42442635e-01 3.09967220e-01 7.74918050e-02 0.00000000e+00 
      </Histogram>
    </PDF>
  </MVAPdfs>
  <Weights NCoeff="5">
    <Coefficient Index="0" Value="-2.7251123835206947e-01"/>
    <Coefficient Index="1" Value="2.9367834901909867e-01"/>
    <Coefficient Index="2" Value="-4.3130453540026181e-01"/>
    <Coefficient Index="3" Value="1.0418859604163340e-01"/>
    <Coefficient Index="4" Value="1.5820380513914847e-01"/>
  </Weights>
</MethodSetup>
