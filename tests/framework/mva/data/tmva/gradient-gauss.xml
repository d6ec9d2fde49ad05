<?xml version="1.0"?>
<MethodSetup Method="BDT::gradient-gauss">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.40/00 [403456]"/>
    <Info name="Training events" value="120"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="Yes">G(a,c),D</Option>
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
    <Transform Name="Gauss" FlatOrGauss="Gauss">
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
      <Variable VarIndex="0">
        <CumulativePDF_cls0>
          <PDF Name="GaussTransform var0 cls0" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls0_original" NBins="7" XMin="-1.4771728515625000e+00" XMax="3.1037349700927734e+00" HasEquidistantBins="0">
              1.09433964e-01 2.45283023e-01 3.95283014e-01 5.47169805e-01 6.98113203e-01 8.49056602e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="7">
              -1.47717285e+00 -1.47707283e+00 -4.95462194e-02 5.01441240e-01 7.93222666e-01 1.35119259e+00 2.18060923e+00 3.10373497e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls0>
        <CumulativePDF_cls1>
          <PDF Name="GaussTransform var0 cls1" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls1_original" NBins="7" XMin="-2.0962378978729248e+00" XMax="2.2290959358215332e+00" HasEquidistantBins="0">
              1.09433964e-01 2.45283023e-01 3.95283014e-01 5.47169805e-01 6.98113203e-01 8.49056602e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="7">
              -2.09623790e+00 -2.09613800e+00 -6.17405832e-01 -2.67199695e-01 1.17516056e-01 5.73219121e-01 9.41715419e-01 2.22909594e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls1>
        <CumulativePDF_cls2>
          <PDF Name="GaussTransform var0 cls2" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls2_original" NBins="13" XMin="-2.0962378978729248e+00" XMax="3.1037349700927734e+00" HasEquidistantBins="0">
              5.74257411e-02 1.28712878e-01 2.07425743e-01 2.87128717e-01 3.66336644e-01 4.45544541e-01 5.24752498e-01 6.03960395e-01 6.83168292e-01 7.62376249e-01 8.41584146e-01 9.20792103e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="13">
              -2.09623790e+00 -2.09613800e+00 -7.63876915e-01 -3.90660286e-01 -1.62457034e-01 -1.78766027e-02 3.13907802e-01 5.10714173e-01 6.35696709e-01 8.59364450e-01 1.27925324e+00 1.64997423e+00 2.22909594e+00 3.10373497e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls2>
      </Variable>
      <Variable VarIndex="1">
        <CumulativePDF_cls0>
          <PDF Name="GaussTransform var1 cls0" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var1_cls0_original" NBins="7" XMin="1.8395131453871727e-02" XMax="8.6756887435913086e+00" HasEquidistantBins="0">
              1.09433964e-01 2.45283023e-01 3.95283014e-01 5.47169805e-01 6.98113203e-01 8.49056602e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="7">
              1.83951315e-02 1.84951313e-02 2.30286852e-01 7.34377503e-01 1.33830142e+00 1.77059174e+00 2.81778979e+00 8.67568874e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls0>
        <CumulativePDF_cls1>
          <PDF Name="GaussTransform var1 cls1" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var1_cls1_original" NBins="7" XMin="6.2930211424827576e-02" XMax="5.5880923271179199e+00" HasEquidistantBins="0">
              1.09433964e-01 2.45283023e-01 3.95283014e-01 5.47169805e-01 6.98113203e-01 8.49056602e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="7">
              6.29302114e-02 6.30302131e-02 2.16405004e-01 4.05167848e-01 7.77833819e-01 1.01854086e+00 1.59916592e+00 5.58809233e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls1>
        <CumulativePDF_cls2>
          <PDF Name="GaussTransform var1 cls2" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var1_cls2_original" NBins="13" XMin="1.8395131453871727e-02" XMax="8.6756887435913086e+00" HasEquidistantBins="0">
              5.74257411e-02 1.28712878e-01 2.07425743e-01 2.87128717e-01 3.66336644e-01 4.45544541e-01 5.24752498e-01 6.03960395e-01 6.83168292e-01 7.62376249e-01 8.41584146e-01 9.20792103e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="13">
              1.83951315e-02 1.84951313e-02 1.06139943e-01 2.30286852e-01 3.67995590e-01 4.78973240e-01 7.51509547e-01 9.50522125e-01 1.13779294e+00 1.49998295e+00 1.77059174e+00 2.42552638e+00 3.05295634e+00 8.67568874e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls2>
      </Variable>
    </Transform>
    <Transform Name="Decorrelation">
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
      <Matrix Rows="4" Columns="4">
        6.683728201342954e-01 -2.238431982608267e-01 5.382921722234865e-03 -2.357206682347295e-02 -2.238431982608267e-01 1.118287503009544e+00 1.875433967452801e-01 -4.107277573512226e-04 5.382921722234864e-03 1.875433967452801e-01 7.302584258927753e-01 3.483648428360216e-04 -2.357206682347295e-02 -4.107277573512226e-04 3.483648428360216e-04 9.509086053809306e-01 
      </Matrix>
      <Matrix Rows="4" Columns="4">
        1.486770073165106e+00 -2.455072606513670e-01 -1.180080050654858e-01 -2.321127154480733e-02 -2.455072606513670e-01 8.452430023528981e-01 -1.575951442031010e-02 8.167965643536514e-02 -1.180080050654858e-01 -1.575951442031010e-02 1.386063924350118e+00 9.133201218668824e-02 -2.321127154480732e-02 8.167965643536512e-02 9.133201218668824e-02 1.299431942720530e+00 
      </Matrix>
      <Matrix Rows="4" Columns="4">
        7.794413460598698e-01 -1.794760247309674e-01 -2.473759224383063e-02 -7.455803780195605e-02 -1.794760247309674e-01 9.231369163629610e-01 1.033696334287750e-01 5.900115876115992e-02 -2.473759224383063e-02 1.033696334287750e-01 8.585163690614119e-01 8.024679810236185e-04 -7.455803780195606e-02 5.900115876115992e-02 8.024679810236193e-04 1.049355576534204e+00 
      </Matrix>
    </Transform>
  </Transformations>
  <MVAPdfs/>
  <Weights NTrees="3" AnalysisType="1">
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="0">
      <Node pos="s" depth="0" NCoef="0" IVar="0" Cut="-8.0424152314662933e-02" cType="1" res="0.0000000000000000e+00" rms="5.0000000000000000e-01" purity="5.0000000000000000e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="2" Cut="1.1298050880432129e+00" cType="1" res="-2.4545454978942871e-01" rms="4.3560540676116943e-01" purity="2.5454545021057129e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.8750000000000000e-01" rms="3.9031237363815308e-01" purity="1.8750000000000000e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.2857143580913544e-01" rms="4.5175394415855408e-01" purity="7.1428573131561279e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="3" Cut="2.2478280067443848e+00" cType="1" res="2.0769231021404266e-01" rms="4.5482292771339417e-01" purity="7.0769232511520386e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="9.2727273702621460e-02" rms="4.7551625967025757e-01" purity="6.5454542636871338e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="3.0000001192092896e-01" rms="0.0000000000000000e+00" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="1">
      <Node pos="s" depth="0" NCoef="0" IVar="0" Cut="-8.0424152314662933e-02" cType="1" res="9.8372502179699950e-06" rms="4.6148502826690674e-01" purity="5.0000000000000000e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="3" Cut="2.1282608509063721e+00" cType="1" res="-1.7271891236305237e-01" rms="4.1731271147727966e-01" purity="2.5454545021057129e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.4848728477954865e-01" rms="3.7266281247138977e-01" purity="1.8604651093482971e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="4.1232507675886154e-02" rms="4.7676619887351990e-01" purity="5.0000000000000000e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="0" Cut="7.8362178802490234e-01" cType="1" res="1.4616492390632629e-01" rms="4.4632765650749207e-01" purity="7.0769232511520386e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="4.8511810600757599e-02" rms="4.7200921177864075e-01" purity="6.3829785585403442e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="1.9737248122692108e-01" rms="3.0913448333740234e-01" purity="8.8888889551162720e-01" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
    <BinaryTree type="DecisionTree" boostWeight="1.0000000000000000e+00" itree="2">
      <Node pos="s" depth="0" NCoef="0" IVar="3" Cut="2.2760863304138184e+00" cType="1" res="-1.2894769315607846e-04" rms="4.4025716185569763e-01" purity="5.0000000000000000e-01" nType="0">
        <Node pos="l" depth="1" NCoef="0" IVar="0" Cut="-8.0424152314662933e-02" cType="1" res="-5.3713060915470123e-02" rms="4.4370555877685547e-01" purity="4.2857143282890320e-01" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="-1.2150691449642181e-01" rms="3.7205055356025696e-01" purity="1.8000000715255737e-01" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="4.1238903999328613e-02" rms="4.6877747774124146e-01" purity="6.5454542636871338e-01" nType="-99"/>
        </Node>
        <Node pos="r" depth="1" NCoef="0" IVar="3" Cut="3.0866720676422119e+00" cType="1" res="3.7495982646942139e-01" rms="1.0815889388322830e-01" purity="1.0000000000000000e+00" nType="0">
          <Node pos="l" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.1566157042980194e-01" rms="3.1248286366462708e-02" purity="1.0000000000000000e+00" nType="-99"/>
          <Node pos="r" depth="2" NCoef="0" IVar="-1" Cut="0.0000000000000000e+00" cType="1" res="2.8979447484016418e-01" rms="1.0313562303781509e-01" purity="1.0000000000000000e+00" nType="-99"/>
        </Node>
      </Node>
    </BinaryTree>
  </Weights>
</MethodSetup>
