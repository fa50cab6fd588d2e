const KIB = 1024;

/** Each is far above what real libraries hold. docs/files.md says what happens past it. */
export const LIMITS = {
  frontmatterBytes: 256 * KIB,
  yamlAliases: 100,
  yamlDepth: 100,
  fileBytes: 16 * KIB * KIB,
  displayBytes: 256 * KIB,
  foldersPerRoot: 100_000,
  folderDepth: 32,
  unseenDepth: 6,
  unseenFolders: 2000,
  copiedFiles: 100_000,
  copiedBytes: 1024 * KIB * KIB,
} as const;

export const describeBytes = (bytes: number) => (bytes < KIB * KIB ? `${bytes / KIB} KiB` : `${bytes / KIB / KIB} MiB`);
