/** What `--host` takes for every agent that is present, and the host of a change to them all. */
export const ALL_HOSTS = 'all';
