// Apart from the sorting, since every command loads the names of all options.
export const SORT_COLUMNS = ['status', 'name', 'scope', 'source', 'cost', 'uses', 'last-use'] as const;

export type SortColumn = (typeof SORT_COLUMNS)[number];
