<?xml version="1.0"?>
<MethodSetup Method="BDT::adaboost-fisher">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.40/00 [403456]"/>
    <Info name="Training events" value="120"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="No">None</Option>
    <Option name="H" modified="No">False</Option>
    <Option name="CreateMVAPdfs" modified="No">False</Option>
    <Option name="IgnoreNegWeightsInTraining" modified="No">False</Option>
    <Option name="NTrees" modified="Yes">3</Option>
    <Option name="MaxDepth" modified="Yes">2</Option>
    <Option name="MinNodeSize" modified="No">5%</Option>
    <Option name="nCuts" modified="No">20</Option>
    <Option name="BoostType" modified="Yes">AdaBoost</Option>
    <Option name="AdaBoostR2Loss" modified="No">quadratic</Option>
    <Option name="UseBaggedBoost" modified="No">False</Option>
    <Option name="Shrinkage" modified="No">1.000000e+00</Option>
    <Option name="AdaBoostBeta" modified="No">5.000000e-01</Option>
    <Option name="UseRandomisedTrees" modified="No">False</Option>
    <Option name="UseNvars" modified="No">2</Option>
    <Option name="UsePoissonNvars" modified="No">True</Option>
    <Option name="BaggedSampleFraction" modified="No">6.000000e-01</Option>
    <Option name="UseYesNoLeaf" modified="No">True</Option>
    <Option name="NegWeightTreatment" modified="No">inverseboostnegweights</Option>
    <Option name="Css" modified="No">1.000000e+00</Option>
    <Option name="Cts_sb" modified="No">1.000000e+00</Option>
    <Option name="Ctb_ss" modified="No">1.000000e+00</Option>
    <Option name="Cbb" modified="No">1.000000e+00</Option>
    <Option name="NodePurityLimit" modified="No">5.000000e-01</Option>
    <Option name="SeparationType" modified="No">giniindex</Option>
    <Option name="RegressionLossFunctionBDTG" modified="No">huber</Option>
    <Option name="HuberQuantile" modified="No">7.000000e-01</Option>
    <Option name="DoBoostMonitor" modified="No">False</Option>
    <Option name="UseFisherCuts" modified="Yes">True</Option>
    <Option name="MinLinCorrForFisher" modified="Yes">1.000000e-01</Option>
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
  <Transformations NTransformations="0"/>
  <MVAPdfs/>
  <Weights NTrees="3" AnalysisType="0">
    <BinaryTree type="DecisionTree" boostWeight="6.6750053336616999e-01" itree="0">
      <Node pos="s" depth="0" NCoef="5" fC0="3.0175471286077632e-01" fC1="-1.1303353144451647e-01" fC2="1.0226974951779938e-01" fC3="1.5175279800166755e-01" fC4="-5.0057709330462941e-01" IVar="4" Cut="-7.6148144900798798e-02" cType="0" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="5.0000000000000000e-01" nType="0">
        <Node pos="l" depth="1" NCoef="5" fC0="1.4921175774605372e-01" fC1="-9.7820302311411467e-03" fC2="1.0445781113342645e-01" fC3="2.1377377869837089e-01" fC4="-6.7283933651660766e-01" IVar="-1" Cut="-1.9125297665596008e-02" cType="0" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="7.3846155405044556e-01" nType="1"/>
        <Node pos="r" depth="1" NCoef="5" fC0="2.0794792951607474e-01" fC1="-9.9307492363061953e-02" fC2="4.6019869682577388e-02" fC3="2.4677787981356100e-03" fC4="-1.2976946589481557e-02" IVar="4" Cut="7.1134336292743683e-02" cType="0" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="2.1818181872367859e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="6.9999998807907104e-01" nType="1"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="1.1111111193895340e-01" nType="-1"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="3.8166959389563476e-01" itree="1">
      <Node pos="s" depth="0" NCoef="5" fC0="1.6074303739894391e-01" fC1="-4.6275786764103141e-02" fC2="7.3935579343721941e-02" fC3="1.4761672215599372e-01" fC4="-3.9055952169610153e-01" IVar="4" Cut="2.3405696451663971e-01" cType="0" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="4.5046272873878479e-01" nType="0">
        <Node pos="l" depth="1" NCoef="5" fC0="-8.5000655170288070e-02" fC1="2.0855495287983458e-01" fC2="1.0675277542008683e-01" fC3="3.4392156596698797e-01" fC4="-8.4261077114352523e-01" IVar="-1" Cut="-9.7385317087173462e-02" cType="0" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="9.1505825519561768e-01" nType="1"/>
        <Node pos="r" depth="1" NCoef="5" fC0="1.1410461616482259e-01" fC1="-4.0094918712976900e-02" fC2="2.2046959362812698e-02" fC3="7.6893014001520960e-02" fC4="-1.5910696109348799e-01" IVar="-1" Cut="-1.6252245008945465e-01" cType="0" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="3.6218848824501038e-01" nType="-1"/>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="3.6206292218650443e-01" itree="2">
      <Node pos="s" depth="0" NCoef="0" IVar="3" Cut="2.1428570747375488e+00" cType="0" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="5.1571208238601685e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="1.0000000000000000e+00" nType="1"/>
        <Node pos="r" depth="1" NCoef="5" fC0="1.8041618120493899e-01" fC1="-3.7436531216178993e-02" fC2="5.3530632227645737e-02" fC3="-2.0623634634826041e-02" fC4="-1.5864219980594282e-01" IVar="4" Cut="-6.5292865037918091e-02" cType="0" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="4.5374503731727600e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="5.7056248188018799e-01" nType="1"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-9.9000000000000000e+01" rms="0.0000000000000000e+00" purity="2.7426949143409729e-01" nType="-1"/>
        </Node>
      </Node>
    </BinaryTree>
  </Weights>
</MethodSetup>
