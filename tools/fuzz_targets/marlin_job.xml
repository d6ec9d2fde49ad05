<?xml version="1.0"?>
<marlin>
<!-- A job with every kind of element, and every processor that is mapped. -->
<constants><constant name="Cut" value="0.25"/><constant name="Out">tags_${Cut}</constant></constants>
<execute>
 <processor name="Pick"/><processor name="Soft"/><processor name="Jets"/><processor name="Fast"/>
 <if condition="Pick && !(false || Pick)"><group name="Tagging"/></if>
 <processor name="Other"/><if condition="Pick"><processor name="Out"/></if>
</execute>
<global><parameter name="LCIOInputFiles">a.slcio b.slcio</parameter><parameter name="MaxRecordNumber" value="10"/><parameter name="Verbosity">DEBUG4</parameter></global>
<processor name="Pick" type="EventSelector"><parameter name="EventList">1 7 2 7</parameter></processor>
<processor name="Soft" type="SelectReconstructedParticle"><parameter name="MinimumMomentum">${Cut}</parameter><parameter name="inputCollectionName">PFOs</parameter><parameter name="outputCollectionName">Hard</parameter></processor>
<processor name="Jets" type="SatoruJetFinderProcessor"><parameter name="Mode">DurhamNJet</parameter><parameter name="NJetRequested">2</parameter><parameter name="InputCollection">Hard</parameter><parameter name="OutputCollection">Jets</parameter></processor>
<processor name="Fast" type="FastJetProcessor"><parameter name="algorithm">ee_kt_algorithm</parameter><parameter name="clusteringMode">ExclusiveNJets 4</parameter><parameter name="recParticleIn">PFOs</parameter><parameter name="jetOut">Four</parameter></processor>
<group name="Tagging">
 <parameter name="JetRPCollection">CutJets</parameter>
 <processor name="Cuts" type="RPCutProcessor"><parameter name="c1_D0ErrEnable">true</parameter><parameter name="c3_D0ErrCutValue">0.25</parameter><parameter name="g1_DetectorHitsEnable">true</parameter><parameter name="g4_DetectorHitsBoundaryCuts">20 3</parameter><parameter name="h1_MCPIDEnable">true</parameter></processor>
 <processor name="IP" type="PerEventIPFitterProcessor"><parameter name="InputRPCollection">PFOs</parameter><parameter name="ProbabilityThreshold">0.01</parameter></processor>
 <processor name="V0" type="ConversionTagger"><parameter name="InputCollections">PFOs</parameter><parameter name="PdgToTag">22 310</parameter></processor>
 <processor name="Find" type="ZVTOP_ZVRESProcessor"><parameter name="ManualIPVertexPosition">0 0 0</parameter><parameter name="ManualIPVertexError">25e-6 0 25e-6 0 0 4e-4</parameter></processor>
 <processor name="Inputs" type="FlavourTagInputsProcessor"><parameter name="DecayChainRPCollection">ZVRESDecayChains</parameter><parameter name="LayersHit">5</parameter><parameter name="JProbResolutionParameterZ">1 0.2 0.6 0.02 0.1</parameter></processor>
 <processor name="Tag" type="FlavourTag"><parameter name="JetCollectionName">CutJets</parameter></processor>
 <processor name="Charge" type="VertexChargeProcessor"><parameter name="DecayChainRPCollection">ZVRESDecayChains</parameter></processor>
 <processor name="Truth" type="TrueAngularJetFlavourProcessor"><parameter name="MaximumAngle">30</parameter></processor>
</group>
<processor name="Other" type="Unknown"/>
<processor name="Out" type="LCIOOutputProcessor"><parameter name="LCIOOutputFile">${Out}.slcio</parameter><parameter name="DropCollectionNames">Hits</parameter></processor>
</marlin>
