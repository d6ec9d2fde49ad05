<?xml version="1.0"?>
<MethodSetup Method="MLP::mlp">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.40/00 [403456]"/>
    <Info name="Training events" value="120"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="NCycles" modified="Yes">10</Option>
    <Option name="HiddenLayers" modified="Yes">3,2</Option>
    <Option name="NeuronType" modified="Yes">tanh</Option>
    <Option name="RandomSeed" modified="No">1</Option>
    <Option name="EstimatorType" modified="No">CE</Option>
    <Option name="NeuronInputType" modified="No">sum</Option>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="Yes">N</Option>
    <Option name="H" modified="No">False</Option>
    <Option name="CreateMVAPdfs" modified="No">False</Option>
    <Option name="IgnoreNegWeightsInTraining" modified="No">False</Option>
    <Option name="TrainingMethod" modified="No">BP</Option>
    <Option name="LearningRate" modified="No">2.000000e-02</Option>
    <Option name="DecayRate" modified="No">1.000000e-02</Option>
    <Option name="TestRate" modified="No">10</Option>
    <Option name="EpochMonitoring" modified="No">False</Option>
    <Option name="Sampling" modified="No">1.000000e+00</Option>
    <Option name="SamplingEpoch" modified="No">1.000000e+00</Option>
    <Option name="SamplingImportance" modified="No">1.000000e+00</Option>
    <Option name="SamplingTraining" modified="No">True</Option>
    <Option name="SamplingTesting" modified="No">False</Option>
    <Option name="ResetStep" modified="No">50</Option>
    <Option name="Tau" modified="No">3.000000e+00</Option>
    <Option name="BPMode" modified="No">sequential</Option>
    <Option name="BatchSize" modified="No">-1</Option>
    <Option name="ConvergenceImprove" modified="No">1.000000e-30</Option>
    <Option name="ConvergenceTests" modified="No">-1</Option>
    <Option name="UseRegulator" modified="No">False</Option>
    <Option name="UpdateLimit" modified="No">10000</Option>
    <Option name="CalculateErrors" modified="No">False</Option>
    <Option name="WeightRange" modified="No">1.000000e+00</Option>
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
          <Range Index="0" Min="-1.4770728349685669e+00" Max="3.1037349700927734e+00"/>
          <Range Index="1" Min="-2.8960986137390137e+00" Max="2.4570977687835693e+00"/>
          <Range Index="2" Min="1.8495131283998489e-02" Max="8.6756887435913086e+00"/>
          <Range Index="3" Min="0.0000000000000000e+00" Max="3.0000000000000000e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="1">
        <Ranges>
          <Range Index="0" Min="-2.0961380004882812e+00" Max="2.2290959358215332e+00"/>
          <Range Index="1" Min="-2.6145496368408203e+00" Max="4.0308475494384766e+00"/>
          <Range Index="2" Min="6.3030213117599487e-02" Max="5.5880923271179199e+00"/>
          <Range Index="3" Min="0.0000000000000000e+00" Max="2.0000000000000000e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="2">
        <Ranges>
          <Range Index="0" Min="-2.0961380004882812e+00" Max="3.1037349700927734e+00"/>
          <Range Index="1" Min="-2.8960986137390137e+00" Max="4.0308475494384766e+00"/>
          <Range Index="2" Min="1.8495131283998489e-02" Max="8.6756887435913086e+00"/>
          <Range Index="3" Min="0.0000000000000000e+00" Max="3.0000000000000000e+00"/>
        </Ranges>
      </Class>
    </Transform>
  </Transformations>
  <MVAPdfs/>
  <Weights>
    <Layout NLayers="4">
      <Layer Index="0" NNeurons="5">
        <Neuron NSynapses="3">
          -4.7417555294387037e-01 2.0915585972488855e+00 1.1711405133345034e+00 
        </Neuron>
        <Neuron NSynapses="3">
          1.6298613814097171e+00 -1.9734744458245519e+00 -1.5347664566010759e+00 
        </Neuron>
        <Neuron NSynapses="3">
          -9.3171812851917934e-01 1.9511423123401199e+00 -1.2330777852081278e+00 
        </Neuron>
        <Neuron NSynapses="3">
          -1.1638763554708420e+00 -1.6190886585506281e+00 -7.5449743446202009e-04 
        </Neuron>
        <Neuron NSynapses="3">
          -1.0819333672963951e+00 -3.5578461986866250e-01 -4.6013248771367787e-01 
        </Neuron>
      </Layer>
      <Layer Index="1" NNeurons="4">
        <Neuron NSynapses="2">
          6.2552337422944859e-01 6.4142434857389208e-01 
        </Neuron>
        <Neuron NSynapses="2">
          1.7877612749660712e+00 -2.5134699850065051e-01 
        </Neuron>
        <Neuron NSynapses="2">
          1.4039556100916843e+00 -3.6412848881064536e-01 
        </Neuron>
        <Neuron NSynapses="2">
          -6.7514247507625891e-01 3.7126747462716164e-01 
        </Neuron>
      </Layer>
      <Layer Index="2" NNeurons="3">
        <Neuron NSynapses="1">
          3.5928822534188543e-01 
        </Neuron>
        <Neuron NSynapses="1">
          -1.0425306196151867e+00 
        </Neuron>
        <Neuron NSynapses="1">
          2.0124968234385548e-01 
        </Neuron>
      </Layer>
      <Layer Index="3" NNeurons="1">
        <Neuron NSynapses="0"/>
      </Layer>
    </Layout>
  </Weights>
</MethodSetup>
