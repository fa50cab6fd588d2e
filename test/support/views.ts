import { effectBetween, viewAfter } from '../../src/runtime/catalog/what-if.ts';
import { otherHosts } from '../../src/runtime/features/agents/views.ts';
import { hostInfo } from '../../src/runtime/session/hosts.ts';
import { Library } from '../../src/runtime/session/library.ts';

/** The views of these hosts, as a session for the sandbox's host loads them. */
export const loadViews = ({ host, env }, hosts, depth = 'head') =>
  new Library({ host: hostInfo(host), env, context: {} }).loadViews(hosts, depth);

/** Full scans of the sandbox's host, which comes first, and of every other that is present. */
export const loadCheckupViews = (box) => loadViews(box, [box.host, ...otherHosts(box)], 'full');

export const whatIf = (view, intent) => effectBetween(view, viewAfter(view, intent));
