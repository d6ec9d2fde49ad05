<?xml version="1.0"?>
<MethodSetup Method="MLP::mlp-multiclass">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.40/00 [403456]"/>
    <Info name="Training events" value="180"/>
    <Info name="AnalysisType" value="Multiclass"/>
  </GeneralInfo>
  <Options>
    <Option name="NCycles" modified="Yes">10</Option>
    <Option name="HiddenLayers" modified="Yes">3,2</Option>
    <Option name="NeuronType" modified="Yes">sigmoid</Option>
    <Option name="RandomSeed" modified="No">1</Option>
    <Option name="EstimatorType" modified="No">MSE</Option>
    <Option name="NeuronInputType" modified="No">sum</Option>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="No">None</Option>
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
  <Transformations NTransformations="0"/>
  <MVAPdfs/>
  <Weights>
    <Layout NLayers="4">
      <Layer Index="0" NNeurons="5">
        <Neuron NSynapses="3">
          -3.5148734413200794e-01 2.1321366657811920e+00 1.4242539503856650e+00 
        </Neuron>
        <Neuron NSynapses="3">
          1.6756855165603137e+00 -1.9767100571058012e+00 -1.5127940606964072e+00 
        </Neuron>
        <Neuron NSynapses="3">
          -8.2852929750771076e-01 1.7445243048965744e+00 -1.0675257694242666e+00 
        </Neuron>
        <Neuron NSynapses="3">
          -1.0979612453316663e+00 -1.6450371997606650e+00 -1.6721646119450811e-01 
        </Neuron>
        <Neuron NSynapses="3">
          -1.3059071461529337e+00 -8.1633897530910648e-01 -7.4155974329261953e-01 
        </Neuron>
      </Layer>
      <Layer Index="1" NNeurons="4">
        <Neuron NSynapses="2">
          6.3174029409162380e-01 1.4964548097952485e-01 
        </Neuron>
        <Neuron NSynapses="2">
          1.6501093674424032e+00 -1.3633846660619526e+00 
        </Neuron>
        <Neuron NSynapses="2">
          1.4109150987941368e+00 -8.0376002421919868e-01 
        </Neuron>
        <Neuron NSynapses="2">
          -1.0230025988963996e+00 8.4650971042828604e-01 
        </Neuron>
      </Layer>
      <Layer Index="2" NNeurons="3">
        <Neuron NSynapses="3">
          -7.4040321062937520e-01 -8.4775518884446355e-01 2.7797162127863179e-01 
        </Neuron>
        <Neuron NSynapses="3">
          1.7458592384454781e+00 -7.2749944563770064e-01 -2.4780307807193038e+00 
        </Neuron>
        <Neuron NSynapses="3">
          1.4500900395432177e-02 1.2025233580797459e+00 1.2583494902147072e+00 
        </Neuron>
      </Layer>
      <Layer Index="3" NNeurons="3">
        <Neuron NSynapses="0"/>
        <Neuron NSynapses="0"/>
        <Neuron NSynapses="0"/>
      </Layer>
    </Layout>
  </Weights>
</MethodSetup>
