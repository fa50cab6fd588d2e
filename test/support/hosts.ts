import { HOSTS as KNOWN, loadAllHosts } from '../../src/runtime/hosts/index.ts';

/** Every host's description. */
export const HOSTS = loadAllHosts();

/** Makes an invented agent known for the rest of this test file. */
export function addHost(host) {
  KNOWN.push({ ...host, load: () => host });
  HOSTS.push(host);
}
