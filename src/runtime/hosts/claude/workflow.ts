const META = /export\s+const\s+meta\s*=\s*\{/;

/** The text fields of a saved workflow's `meta`, under the names that frontmatter has for them. It is never run. */
export function workflowFields(source: string): Record<string, string | undefined> {
  const start = source.search(META);
  const meta = start < 0 ? '' : source.slice(start);
  const field = (key: string) =>
    new RegExp(String.raw`[{,\s]["']?${key}["']?\s*:\s*(["'\x60])((?:\\.|(?!\1)[^\\])*)\1`)
      .exec(meta)?.[2]
      ?.replace(/\\(.)/g, (_, escaped: string) => ('nrt'.includes(escaped) ? '\n' : escaped));
  return { name: field('name'), description: field('description'), when_to_use: field('whenToUse') };
}
