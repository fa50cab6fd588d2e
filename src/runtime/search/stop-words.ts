/** English function words, and what is left of a contraction after its apostrophe. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those each every either neither some any all both few more most other such own same no
  i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
  herself it its itself they them their theirs themselves what which who whom whose when where why how
  am is are was were be been being have has had having do does did doing
  can cannot could may might must shall should will would
  about above after against among at before below between by down during for from in into of off on onto out over
  through to under until up upon via with within without
  and or but nor so if then than because as while whether although though unless
  not only very too just also again once here there now further please
  s t ll re ve don doesn didn isn aren wasn weren hasn haven hadn couldn shouldn wouldn`.split(/\s+/),
);
