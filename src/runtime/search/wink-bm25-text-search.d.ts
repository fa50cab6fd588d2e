/** The part of the library that is used here. It ships no types. */
declare module 'wink-bm25-text-search' {
  interface Engine<Field extends string> {
    defineConfig(config: { fldWeights: Record<Field, number>; bm25Params: { k1: number; b: number } }): void;
    addDoc(tokens: Record<Field, readonly string[]>, id: number): void;
    consolidate(decimals: number): void;
    /** Each token's number, counted from 0. */
    getTokens(): Record<string, number>;
    /** By id. Once consolidated, `freq` holds the document's score for each token number. */
    getDocs(): Record<number, { freq: Record<string, number> }>;
  }
  export default function createEngine<Field extends string>(): Engine<Field>;
}
