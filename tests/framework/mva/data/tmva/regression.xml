<?xml version="1.0"?>
<MethodSetup Method="BDT::regression">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.40/00 [403456]"/>
    <Info name="Training events" value="60"/>
    <Info name="AnalysisType" value="Regression"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="Yes">N</Option>
    <Option name="H" modified="No">False</Option>
    <Option name="CreateMVAPdfs" modified="No">False</Option>
    <Option name="IgnoreNegWeightsInTraining" modified="No">False</Option>
    <Option name="NTrees" modified="Yes">3</Option>
    <Option name="MaxDepth" modified="Yes">2</Option>
    <Option name="MinNodeSize" modified="No">0.2%</Option>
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
    <Option name="UseYesNoLeaf" modified="No">False</Option>
    <Option name="NegWeightTreatment" modified="No">pray</Option>
    <Option name="Css" modified="No">1.000000e+00</Option>
    <Option name="Cts_sb" modified="No">1.000000e+00</Option>
    <Option name="Ctb_ss" modified="No">1.000000e+00</Option>
    <Option name="Cbb" modified="No">1.000000e+00</Option>
    <Option name="NodePurityLimit" modified="No">5.000000e-01</Option>
    <Option name="SeparationType" modified="No">regressionvariance</Option>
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
    <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-2.09613800e+00" Max="2.22909594e+00"/>
    <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-2.61454964e+00" Max="4.03084755e+00"/>
    <Variable VarIndex="2" Expression="c" Label="c" Title="c" Unit="" Internal="c" Type="F" Min="6.30302131e-02" Max="5.58809233e+00"/>
    <Variable VarIndex="3" Expression="n" Label="n" Title="n" Unit="" Internal="n" Type="F" Min="0.00000000e+00" Max="2.00000000e+00"/>
  </Variables>
  <Spectators NSpec="1">
    <Spectator SpecIndex="0" Expression="s" Label="s" Title="s" Unit="" Internal="s" Type="F" Min="4.12029512e-02" Max="9.74176884e-01"/>
  </Spectators>
  <Classes NClass="1">
    <Class Name="Regression" Index="0"/>
  </Classes>
  <Targets NTrgt="1">
    <Target TargetIndex="0" Expression="y" Label="y" Title="y" Unit="" Internal="y" Type="F" Min="1.43402405e+01" Max="2.95288429e+01"/>
  </Targets>
  <Transformations NTransformations="1">
    <Transform Name="Normalize" UseOffsetOrNot="UseOffset">
      <Selection>
        <Input NInputs="5">
          <Input Type="Variable" Label="a" Expression="a"/>
          <Input Type="Variable" Label="b" Expression="b"/>
          <Input Type="Variable" Label="c" Expression="c"/>
          <Input Type="Variable" Label="n" Expression="n"/>
          <Input Type="Target" Label="y" Expression="y"/>
        </Input>
        <Output NOutputs="5">
          <Output Type="Variable" Label="a" Expression="a"/>
          <Output Type="Variable" Label="b" Expression="b"/>
          <Output Type="Variable" Label="c" Expression="c"/>
          <Output Type="Variable" Label="n" Expression="n"/>
          <Output Type="Target" Label="y" Expression="y"/>
        </Output>
      </Selection>
      <Class ClassIndex="0">
        <Ranges>
          <Range Index="0" Min="-2.0961380004882812e+00" Max="2.2290959358215332e+00"/>
          <Range Index="1" Min="-2.6145496368408203e+00" Max="4.0308475494384766e+00"/>
          <Range Index="2" Min="6.3030213117599487e-02" Max="5.5880923271179199e+00"/>
          <Range Index="3" Min="0.0000000000000000e+00" Max="2.0000000000000000e+00"/>
          <Range Index="4" Min="1.4340240478515625e+01" Max="2.9528842926025391e+01"/>
        </Ranges>
      </Class>
    </Transform>
  </Transformations>
  <MVAPdfs/>
  <Weights NTrees="3" AnalysisType="1">
    <BinaryTree type="DecisionTree" boostWeight="-2.4293243885040283e-02" itree="0">
      <Node pos="s" depth="0" NCoef="0" IVar="0" Cut="1.4285714924335480e-01" cType="1" res="-3.1321872025728226e-02" rms="2.6922488212585449e-01" purity="1.0000000000000000e+00" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="0" Cut="-3.0300209298729897e-02" cType="1" res="-2.2526428103446960e-01" rms="1.5142738819122314e-01" purity="1.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-9.9367380142211914e-02" rms="1.0817674547433853e-01" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.6103576421737671e-03" rms="9.6114143729209900e-02" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="0" Cut="3.5371735692024231e-01" cType="1" res="2.4019749462604523e-01" rms="1.2438905984163284e-01" purity="1.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="4.5297220349311829e-02" rms="9.3743212521076202e-02" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.5323103964328766e-01" rms="4.4622607529163361e-02" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="1">
      <Node pos="s" depth="0" NCoef="0" IVar="0" Cut="1.4285714924335480e-01" cType="1" res="-1.8737953156232834e-02" rms="1.8531785905361176e-01" purity="1.0000000000000000e+00" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="2" Cut="-2.3809523880481720e-01" cType="1" res="-1.4207133650779724e-01" rms="1.2526018917560577e-01" purity="1.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-6.1175808310508728e-02" rms="9.6075385808944702e-02" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.9863020181655884e-02" rms="4.3695051223039627e-02" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="0" Cut="5.9607332944869995e-01" cType="1" res="1.5392878651618958e-01" rms="9.6679657697677612e-02" purity="1.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.5733748227357864e-02" rms="8.0531127750873566e-02" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.4845804870128632e-01" rms="2.0161482971161604e-03" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="2">
      <Node pos="s" depth="0" NCoef="0" IVar="0" Cut="-4.7619048506021500e-02" cType="1" res="-7.8400457277894020e-03" rms="1.3880139589309692e-01" purity="1.0000000000000000e+00" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="2" Cut="-4.2857143282890320e-01" cType="1" res="-1.2114834040403366e-01" rms="9.2892445623874664e-02" purity="1.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-6.1486765742301941e-02" rms="6.9265380501747131e-02" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="9.9824508652091026e-03" rms="5.1626693457365036e-02" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="2" Cut="-8.2616072893142700e-01" cType="1" res="8.4866739809513092e-02" rms="9.4179034233093262e-02" purity="1.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-9.9265424069017172e-04" rms="7.5173191726207733e-02" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="5.1125507801771164e-02" rms="6.8174995481967926e-02" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
  </Weights>
</MethodSetup>
