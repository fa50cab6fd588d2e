/** The part of the library that is used here. It ships no types. */
declare module 'wink-bm25-text-search' {
  interface Engine<Field extends string> {
    defineConfig(config: { fldWeights: Record<Field, number>; bm25Params: { k1: number; b: number } }): void;
    addDoc(tokens: Record<Field, readonly number[]>, id: number): void;
    consolidate(decimals: number): void;
    /** The engine's own number for each token. */
    getTokens(): Record<number, number>;
    /** By id. Once consolidated, `freq` holds the document's score for each token number. */
    getDocs(): Record<number, { freq: Record<number, number> }>;
  }
  export default function createEngine<Field extends string>(): Engine<Field>;
}
