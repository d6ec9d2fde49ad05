<?xml version="1.0"?>
<MethodSetup Method="BDT::multiclass">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.40/00 [403456]"/>
    <Info name="Training events" value="180"/>
    <Info name="AnalysisType" value="Multiclass"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="Yes">N,P</Option>
    <Option name="H" modified="No">False</Option>
    <Option name="CreateMVAPdfs" modified="No">False</Option>
    <Option name="IgnoreNegWeightsInTraining" modified="No">False</Option>
    <Option name="NTrees" modified="Yes">3</Option>
    <Option name="MaxDepth" modified="Yes">2</Option>
    <Option name="MinNodeSize" modified="No">5%</Option>
    <Option name="nCuts" modified="No">20</Option>
    <Option name="BoostType" modified="Yes">Grad</Option>
    <Option name="AdaBoostR2Loss" modified="No">quadratic</Option>
    <Option name="UseBaggedBoost" modified="No">False</Option>
    <Option name="Shrinkage" modified="Yes">3.000000e-01</Option>
    <Option name="AdaBoostBeta" modified="No">5.000000e-01</Option>
    <Option name="UseRandomisedTrees" modified="No">False</Option>
    <Option name="UseNvars" modified="No">2</Option>
    <Option name="UsePoissonNvars" modified="No">True</Option>
    <Option name="BaggedSampleFraction" modified="No">6.000000e-01</Option>
    <Option name="UseYesNoLeaf" modified="No">True</Option>
    <Option name="NegWeightTreatment" modified="No">pray</Option>
    <Option name="Css" modified="No">1.000000e+00</Option>
    <Option name="Cts_sb" modified="No">1.000000e+00</Option>
    <Option name="Ctb_ss" modified="No">1.000000e+00</Option>
    <Option name="Cbb" modified="No">1.000000e+00</Option>
    <Option name="NodePurityLimit" modified="No">5.000000e-01</Option>
    <Option name="SeparationType" modified="No">giniindex</Option>
    <Option name="RegressionLossFunctionBDTG" modified="No">huber</Option>
    <Option name="HuberQuantile" modified="No">7.000000e-01</Option>
    <Option name="DoBoostMonitor" modified="No">False</Option>
    <Option name="UseFisherCuts" modified="No">False</Option>
    <Option name="MinLinCorrForFisher" modified="No">8.000000e-01</Option>
    <Option name="UseExclusiveVars" modified="No">False</Option>
    <Option name="DoPreselection" modified="No">False</Option>
    <Option name="SigToBkgFraction" modified="No">1.000000e+00</Option>
    <Option name="PruneMethod" modified="No">nopruning</Option>
    <Option name="PruneStrength" modified="No">0.000000e+00</Option>
    <Option name="PruningValFraction" modified="No">5.000000e-01</Option>
    <Option name="SkipNormalization" modified="No">False</Option>
    <Option name="nEventsMin" modified="No">0</Option>
    <Option name="UseBaggedGrad" modified="No">False</Option>
    <Option name="GradBaggingFraction" modified="No">6.000000e-01</Option>
    <Option name="UseNTrainEvents" modified="No">0</Option>
    <Option name="NNodesMax" modified="No">0</Option>
  </Options>
  <Variables NVar="4">
    <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-2.09613800e+00" Max="4.45074654e+00"/>
    <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-3.27861190e+00" Max="4.03084755e+00"/>
    <Variable VarIndex="2" Expression="c" Label="c" Title="c" Unit="" Internal="c" Type="F" Min="1.26148146e-02" Max="1.02138805e+01"/>
    <Variable VarIndex="3" Expression="n" Label="n" Title="n" Unit="" Internal="n" Type="F" Min="0.00000000e+00" Max="4.00000000e+00"/>
  </Variables>
  <Spectators NSpec="1">
    <Spectator SpecIndex="0" Expression="s" Label="s" Title="s" Unit="" Internal="s" Type="F" Min="9.91696306e-03" Max="9.76976156e-01"/>
  </Spectators>
  <Classes NClass="3">
    <Class Name="jetB" Index="0"/>
    <Class Name="jetC" Index="1"/>
    <Class Name="jetO" Index="2"/>
  </Classes>
  <Transformations NTransformations="2">
    <Transform Name="Normalize" UseOffsetOrNot="UseOffset">
      <Selection>
        <Input NInputs="4">
          <Input Type="Variable" Label="a" Expression="a"/>
          <Input Type="Variable" Label="b" Expression="b"/>
          <Input Type="Variable" Label="c" Expression="c"/>
          <Input Type="Variable" Label="n" Expression="n"/>
        </Input>
        <Output NOutputs="4">
          <Output Type="Variable" Label="a" Expression="a"/>
          <Output Type="Variable" Label="b" Expression="b"/>
          <Output Type="Variable" Label="c" Expression="c"/>
          <Output Type="Variable" Label="n" Expression="n"/>
        </Output>
      </Selection>
      <Class ClassIndex="0">
        <Ranges>
          <Range Index="0" Min="-2.0961380004882812e+00" Max="2.2290959358215332e+00"/>
          <Range Index="1" Min="-2.6145496368408203e+00" Max="4.0308475494384766e+00"/>
          <Range Index="2" Min="6.3030213117599487e-02" Max="5.5880923271179199e+00"/>
          <Range Index="3" Min="0.0000000000000000e+00" Max="2.0000000000000000e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="1">
        <Ranges>
          <Range Index="0" Min="-1.4770728349685669e+00" Max="3.1037349700927734e+00"/>
          <Range Index="1" Min="-2.8960986137390137e+00" Max="2.4570977687835693e+00"/>
          <Range Index="2" Min="1.8495131283998489e-02" Max="8.6756887435913086e+00"/>
          <Range Index="3" Min="0.0000000000000000e+00" Max="3.0000000000000000e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="2">
        <Ranges>
          <Range Index="0" Min="-1.5836067497730255e-01" Max="4.4507465362548828e+00"/>
          <Range Index="1" Min="-3.2786118984222412e+00" Max="1.6765391826629639e+00"/>
          <Range Index="2" Min="1.2614814564585686e-02" Max="1.0213880538940430e+01"/>
          <Range Index="3" Min="0.0000000000000000e+00" Max="4.0000000000000000e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="3">
        <Ranges>
          <Range Index="0" Min="-2.0961380004882812e+00" Max="4.4507465362548828e+00"/>
          <Range Index="1" Min="-3.2786118984222412e+00" Max="4.0308475494384766e+00"/>
          <Range Index="2" Min="1.2614814564585686e-02" Max="1.0213880538940430e+01"/>
          <Range Index="3" Min="0.0000000000000000e+00" Max="4.0000000000000000e+00"/>
        </Ranges>
      </Class>
    </Transform>
    <Transform Name="PCA">
      <Selection>
        <Input NInputs="4">
          <Input Type="Variable" Label="a" Expression="a"/>
          <Input Type="Variable" Label="b" Expression="b"/>
          <Input Type="Variable" Label="c" Expression="c"/>
          <Input Type="Variable" Label="n" Expression="n"/>
        </Input>
        <Output NOutputs="4">
          <Output Type="Variable" Label="a" Expression="a"/>
          <Output Type="Variable" Label="b" Expression="b"/>
          <Output Type="Variable" Label="c" Expression="c"/>
          <Output Type="Variable" Label="n" Expression="n"/>
        </Output>
      </Selection>
      <Statistics Class="Signal" ClassIndex="0" NRows="4">
        -3.14586234e-01 -6.76097870e-02 -8.04690960e-01 -4.75000000e-01 
      </Statistics>
      <Statistics Class="Background" ClassIndex="1" NRows="4">
        -5.73854019e-02 -9.67676401e-02 -6.71976547e-01 -2.08333333e-01 
      </Statistics>
      <Statistics Class="Combined" ClassIndex="2" NRows="4">
        3.02059076e-01 -3.34947835e-01 -4.62578884e-01 -1.00000000e-01 
      </Statistics>
      <Statistics Class="Combined" ClassIndex="3" NRows="4">
        -2.33041866e-02 -1.66441754e-01 -6.46415464e-01 -2.61111111e-01 
      </Statistics>
      <Eigenvectors Class="Signal" ClassIndex="0" NRows="4" NCols="4">
        -3.49123091e-01 -4.45488175e-01 -8.12220006e-01 -1.41251601e-01 -5.91844724e-01 -5.76930681e-01 5.58222181e-01 7.25176357e-02 -6.90769396e-02 3.77051755e-02 -1.62051490e-01 9.83639167e-01 7.23229747e-01 -6.83571207e-01 4.92541594e-02 8.51067979e-02 
      </Eigenvectors>
      <Eigenvectors Class="Background" ClassIndex="1" NRows="4" NCols="4">
        5.05906695e-02 -5.86009836e-01 6.22801579e-01 -5.15898488e-01 4.05396460e-02 -6.01834243e-01 8.71553318e-02 7.92815256e-01 -9.05419039e-03 5.39351967e-01 7.77003492e-01 3.24473497e-01 9.97855272e-01 5.90548290e-02 -2.80662521e-02 -3.10962434e-03 
      </Eigenvectors>
      <Eigenvectors Class="Combined" ClassIndex="2" NRows="4" NCols="4">
        -5.85386524e-02 2.65574976e-02 6.96463234e-01 -7.14707555e-01 7.42685874e-02 1.81116583e-01 7.02009420e-01 6.84736251e-01 -1.48214664e-01 -9.70295306e-01 1.48342076e-01 1.20640216e-01 9.84423596e-01 -1.58172383e-01 1.07872691e-02 -7.59954987e-02 
      </Eigenvectors>
      <Eigenvectors Class="Combined" ClassIndex="3" NRows="4" NCols="4">
        1.35013004e-01 -6.23156516e-01 -6.67199633e-01 -3.85087125e-01 -3.36660436e-02 2.71111558e-01 -6.62553941e-01 6.97414795e-01 2.87267567e-02 -7.24495357e-01 3.35285878e-01 6.01551852e-01 9.89854969e-01 1.15243033e-01 5.87392928e-02 5.87867259e-02 
      </Eigenvectors>
    </Transform>
  </Transformations>
  <MVAPdfs/>
  <Weights NTrees="9" AnalysisType="1">
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="0">
      <Node pos="s" depth="0" NCoef="0" IVar="1" Cut="2.5732249021530151e-01" cType="1" res="0.0000000000000000e+00" rms="4.7140452265739441e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="1" Cut="2.0225346088409424e-02" cType="1" res="-1.8579235672950745e-01" rms="3.5464438796043396e-01" purity="1.4754098653793335e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.2758620977401733e-01" rms="2.7200368046760559e-01" purity="8.0459773540496826e-02" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.7142858356237411e-02" rms="4.6423077583312988e-01" purity="3.1428572535514832e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="0" Cut="1.7027564346790314e-01" cType="1" res="3.9080461859703064e-01" rms="4.4694763422012329e-01" purity="7.2413790225982666e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="4.8750001192092896e-01" rms="3.3071893453598022e-01" purity="8.7500000000000000e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.8461538851261139e-01" rms="4.9851852655410767e-01" purity="5.3846156597137451e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="1">
      <Node pos="s" depth="0" NCoef="0" IVar="1" Cut="2.5732249021530151e-01" cType="1" res="0.0000000000000000e+00" rms="4.7140452265739441e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="1" Cut="2.0225346088409424e-02" cType="1" res="-1.8579235672950745e-01" rms="3.5464438796043396e-01" purity="3.8524588942527771e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.0689655095338821e-02" rms="2.7200368046760559e-01" purity="3.1034481525421143e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.1428571641445160e-01" rms="4.6423077583312988e-01" purity="5.7142859697341919e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="0" Cut="1.7027564346790314e-01" cType="1" res="3.9080461859703064e-01" rms="4.4694763422012329e-01" purity="2.2413793206214905e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.8750000000000000e-01" rms="3.3071893453598022e-01" purity="1.2500000000000000e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.1538461782038212e-02" rms="4.9851852655410767e-01" purity="3.4615385532379150e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="2">
      <Node pos="s" depth="0" NCoef="0" IVar="1" Cut="2.5732249021530151e-01" cType="1" res="0.0000000000000000e+00" rms="4.7140452265739441e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="1" Cut="2.0225346088409424e-02" cType="1" res="-1.8579235672950745e-01" rms="3.5464438796043396e-01" purity="4.6721312403678894e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.4827587604522705e-01" rms="2.7200368046760559e-01" purity="6.0919541120529175e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.9714285433292389e-01" rms="4.6423077583312988e-01" purity="1.1428571492433548e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="0" Cut="1.7027564346790314e-01" cType="1" res="3.9080461859703064e-01" rms="4.4694763422012329e-01" purity="5.1724139600992203e-02" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-3.0000001192092896e-01" rms="3.3071893453598022e-01" purity="0.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.9615384936332703e-01" rms="4.9851852655410767e-01" purity="1.1538461595773697e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="3">
      <Node pos="s" depth="0" NCoef="0" IVar="1" Cut="2.5732249021530151e-01" cType="1" res="-3.1018829904496670e-03" rms="4.1880393028259277e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="0" Cut="3.3555951714515686e-01" cType="1" res="-1.3087505102157593e-01" rms="3.4725734591484070e-01" purity="1.4754098653793335e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-7.9062022268772125e-02" rms="3.9119836688041687e-01" purity="2.0000000298023224e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.7730268239974976e-01" rms="2.7091348543763161e-02" purity="0.0000000000000000e+00" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="2" Cut="1.2622742354869843e-01" cType="1" res="2.6566234230995178e-01" rms="4.2908003926277161e-01" purity="7.2413790225982666e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.2695628404617310e-01" rms="4.6831628680229187e-01" purity="6.0606062412261963e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.3450770378112793e-01" rms="3.1658369302749634e-01" purity="8.7999999523162842e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="4">
      <Node pos="s" depth="0" NCoef="0" IVar="1" Cut="2.5732249021530151e-01" cType="1" res="-3.1018829904496670e-03" rms="4.1880393028259277e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="0" Cut="3.3555951714515686e-01" cType="1" res="-1.3087505102157593e-01" rms="3.4725734591484070e-01" purity="3.8524588942527771e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="5.7584740221500397e-02" rms="3.9119836688041687e-01" purity="4.1111111640930176e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.6417925953865051e-02" rms="2.7091348543763161e-02" purity="3.1250000000000000e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="2" Cut="1.2622742354869843e-01" cType="1" res="2.6566234230995178e-01" rms="4.2908003926277161e-01" purity="2.2413793206214905e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="5.5006765760481358e-03" rms="4.6831628680229187e-01" purity="3.0303031206130981e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.6349478065967560e-01" rms="3.1658369302749634e-01" purity="1.1999999731779099e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="5">
      <Node pos="s" depth="0" NCoef="0" IVar="1" Cut="2.5732249021530151e-01" cType="1" res="-3.1018829904496670e-03" rms="4.1880393028259277e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="0" Cut="3.3555951714515686e-01" cType="1" res="-1.3087505102157593e-01" rms="3.4725734591484070e-01" purity="4.6721312403678894e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.2639488093554974e-02" rms="3.9119836688041687e-01" purity="3.8888889551162720e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.6365214586257935e-01" rms="2.7091348543763161e-02" purity="6.8750000000000000e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="2" Cut="1.2622742354869843e-01" cType="1" res="2.6566234230995178e-01" rms="4.2908003926277161e-01" purity="5.1724139600992203e-02" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.7112116515636444e-01" rms="4.6831628680229187e-01" purity="9.0909093618392944e-02" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.6565042138099670e-01" rms="3.1658369302749634e-01" purity="0.0000000000000000e+00" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="6">
      <Node pos="s" depth="0" NCoef="0" IVar="0" Cut="3.1532889604568481e-01" cType="1" res="-6.2212347984313965e-03" rms="3.9068275690078735e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="1" Cut="3.5488566756248474e-01" cType="1" res="6.9183036684989929e-02" rms="4.1383388638496399e-01" purity="4.3478259444236755e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.3311361670494080e-02" rms="4.1125646233558655e-01" purity="2.7884614467620850e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.9158774018287659e-01" rms="2.6824557781219482e-01" purity="9.1176468133926392e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="1" Cut="2.1694625914096832e-01" cType="1" res="-2.5397813320159912e-01" rms="1.0662852227687836e-01" purity="0.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.5195342302322388e-01" rms="2.5866677984595299e-02" purity="0.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-3.6682373285293579e-01" rms="7.7273257076740265e-02" purity="0.0000000000000000e+00" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="7">
      <Node pos="s" depth="0" NCoef="0" IVar="0" Cut="3.1532889604568481e-01" cType="1" res="-6.2212347984313965e-03" rms="3.9068275690078735e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="1" Cut="3.5488566756248474e-01" cType="1" res="6.9183036684989929e-02" rms="4.1383388638496399e-01" purity="3.1884059309959412e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.9578638970851898e-02" rms="4.1125646233558655e-01" purity="3.9423078298568726e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.7603425681591034e-01" rms="2.6824557781219482e-01" purity="8.8235296308994293e-02" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="1" Cut="2.1694625914096832e-01" cType="1" res="-2.5397813320159912e-01" rms="1.0662852227687836e-01" purity="3.8095238804817200e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.2091210111975670e-02" rms="2.5866677984595299e-02" purity="3.3333334326744080e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.1128821372985840e-01" rms="7.7273257076740265e-02" purity="5.5555558204650879e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="8">
      <Node pos="s" depth="0" NCoef="0" IVar="0" Cut="3.1532889604568481e-01" cType="1" res="-6.2212347984313965e-03" rms="3.9068275690078735e-01" purity="3.3333334326744080e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="1" Cut="3.5488566756248474e-01" cType="1" res="6.9183036684989929e-02" rms="4.1383388638496399e-01" purity="2.4637681245803833e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.9437810406088829e-02" rms="4.1125646233558655e-01" purity="3.2692307233810425e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.4713437259197235e-01" rms="2.6824557781219482e-01" purity="0.0000000000000000e+00" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="1" Cut="2.1694625914096832e-01" cType="1" res="-2.5397813320159912e-01" rms="1.0662852227687836e-01" purity="6.1904764175415039e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.5504980087280273e-01" rms="2.5866677984595299e-02" purity="6.6666668653488159e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.3802636563777924e-01" rms="7.7273257076740265e-02" purity="4.4444444775581360e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
  </Weights>
</MethodSetup>
