<?xml version="1.0"?>
<MethodSetup Method="BDT::gradient">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.40/00 [403456]"/>
    <Info name="Training events" value="120"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="Yes">P(a,c)+N(b,c)</Option>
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
  <Transformations NTransformations="2">
    <Transform Name="PCA">
      <Selection>
        <Input NInputs="2">
          <Input Type="Variable" Label="a" Expression="a"/>
          <Input Type="Variable" Label="c" Expression="c"/>
        </Input>
        <Output NOutputs="2">
          <Output Type="Variable" Label="a" Expression="a"/>
          <Output Type="Variable" Label="c" Expression="c"/>
        </Output>
      </Selection>
      <Statistics Class="Signal" ClassIndex="0" NRows="2">
        9.89456345e-01 1.68574190e+00 
      </Statistics>
      <Statistics Class="Background" ClassIndex="1" NRows="2">
        1.47524303e-01 1.00881446e+00 
      </Statistics>
      <Statistics Class="Combined" ClassIndex="2" NRows="2">
        5.68490324e-01 1.34727818e+00 
      </Statistics>
      <Eigenvectors Class="Signal" ClassIndex="0" NRows="2" NCols="2">
        -2.47158008e-01 -9.68975190e-01 9.68975190e-01 -2.47158008e-01 
      </Eigenvectors>
      <Eigenvectors Class="Background" ClassIndex="1" NRows="2" NCols="2">
        4.69563465e-01 -8.82898721e-01 8.82898721e-01 4.69563465e-01 
      </Eigenvectors>
      <Eigenvectors Class="Combined" ClassIndex="2" NRows="2" NCols="2">
        -5.61023877e-02 -9.98425021e-01 9.98425021e-01 -5.61023877e-02 
      </Eigenvectors>
    </Transform>
    <Transform Name="Normalize" UseOffsetOrNot="UseOffset">
      <Selection>
        <Input NInputs="2">
          <Input Type="Variable" Label="b" Expression="b"/>
          <Input Type="Variable" Label="c" Expression="c"/>
        </Input>
        <Output NOutputs="2">
          <Output Type="Variable" Label="b" Expression="b"/>
          <Output Type="Variable" Label="c" Expression="c"/>
        </Output>
      </Selection>
      <Class ClassIndex="0">
        <Ranges>
          <Range Index="0" Min="-2.8960986137390137e+00" Max="2.4570977687835693e+00"/>
          <Range Index="1" Min="-2.5550005435943604e+00" Max="2.0892727375030518e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="1">
        <Ranges>
          <Range Index="0" Min="-2.6145496368408203e+00" Max="4.0308475494384766e+00"/>
          <Range Index="1" Min="-1.7174035310745239e+00" Max="2.7015862464904785e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="2">
        <Ranges>
          <Range Index="0" Min="-2.8960986137390137e+00" Max="4.0308475494384766e+00"/>
          <Range Index="1" Min="-2.5550005435943604e+00" Max="2.7015862464904785e+00"/>
        </Ranges>
      </Class>
    </Transform>
  </Transformations>
  <MVAPdfs/>
  <Weights NTrees="3" AnalysisType="1">
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="0">
      <Node pos="s" depth="0" NCoef="0" IVar="3" Cut="2.1428570747375488e+00" cType="1" res="0.0000000000000000e+00" rms="5.0000000000000000e-01" purity="5.0000000000000000e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="2" Cut="-9.6700944006443024e-02" cType="1" res="-7.1428574621677399e-02" rms="4.9487164616584778e-01" purity="4.2857143282890320e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.1538461595773697e-01" rms="4.6153846383094788e-01" purity="6.9230771064758301e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.3636364042758942e-01" rms="4.4536176323890686e-01" purity="2.7272728085517883e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.0000001192092896e-01" rms="0.0000000000000000e+00" purity="1.0000000000000000e+00" nType="-99"/>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="1">
      <Node pos="s" depth="0" NCoef="0" IVar="2" Cut="2.3809523880481720e-01" cType="1" res="3.9500146522186697e-04" rms="4.6251720190048218e-01" purity="5.0000000000000000e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="2" Cut="-7.0631837844848633e-01" cType="1" res="9.0865440666675568e-02" rms="4.6108531951904297e-01" purity="6.0674154758453369e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.6138710975646973e-01" rms="3.6676011979579926e-02" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.2913014292716980e-02" rms="4.7176569700241089e-01" purity="5.6250000000000000e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="0" Cut="1.1714755743741989e-01" cType="1" res="-2.5934270024299622e-01" rms="3.5602909326553345e-01" purity="1.9354838132858276e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-2.4308995902538300e-01" rms="1.6384403407573700e-01" purity="4.5454546809196472e-02" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="4.7095842659473419e-02" rms="4.6111735701560974e-01" purity="5.5555558204650879e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="2">
      <Node pos="s" depth="0" NCoef="0" IVar="3" Cut="2.1428570747375488e+00" cType="1" res="-1.5369901666417718e-04" rms="4.3838623166084290e-01" purity="5.0000000000000000e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="2" Cut="8.6082547903060913e-02" cType="1" res="-4.8014637082815170e-02" rms="4.4830748438835144e-01" purity="4.2857143282890320e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.0633809044957161e-02" rms="4.7147905826568604e-01" purity="5.8730161190032959e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.2546060979366302e-01" rms="3.6511981487274170e-01" purity="1.9047619402408600e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="1" Cut="-1.5436463057994843e-01" cType="1" res="3.3487287163734436e-01" rms="4.8220235854387283e-02" purity="1.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.3354820907115936e-01" rms="4.2105510830879211e-02" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.1881337463855743e-01" rms="4.4281404465436935e-02" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
  </Weights>
</MethodSetup>
