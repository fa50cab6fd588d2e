const KIB = 1024;

/** Each is far above what real libraries hold. docs/files.md says what happens past it. */
export const LIMITS = {
  frontmatterBytes: 256 * KIB,
  configBytes: 256 * KIB,
  configItems: 10_000,
  configItemLength: 256,
  yamlAliases: 100,
  yamlDepth: 100,
  fileBytes: 16 * KIB * KIB,
  displayBytes: 256 * KIB,
  readerBytes: 2 * KIB * KIB,
  readerLines: 100_000,
  markdownLength: 512 * KIB,
  listedFiles: 100_000,
  auditedFiles: 2000,
  auditedBytes: 32 * KIB * KIB,
  powersOfAKind: 500,
  powerLength: 8000,
  comparedBytes: 64 * KIB * KIB,
  keptTextBytes: 2 * KIB * KIB,
  snapshotBytes: 256 * KIB * KIB,
  foldersPerRoot: 100_000,
  folderDepth: 32,
  unseenDepth: 6,
  unseenFolders: 2000,
  whyDepth: 12,
  whyFolders: 20_000,
  copiedFiles: 100_000,
  copiedBytes: 1024 * KIB * KIB,
  archiveFiles: 20_000,
  archiveBytes: 256 * KIB * KIB,
  fetchedBytes: 1024 * KIB * KIB,
  cachedRepositories: 32,
  cachedRepositoryBytes: 1024 * KIB * KIB,
} as const;

export const describeBytes = (bytes: number) => (bytes < KIB * KIB ? `${bytes / KIB} KiB` : `${bytes / KIB / KIB} MiB`);

/** A file's size. It is rounded up, so that a file over a limit never seems to be at it. */
export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 3);
  return `${Math.ceil((10 * bytes) / KIB ** power) / 10} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}
