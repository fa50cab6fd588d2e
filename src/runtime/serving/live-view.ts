import { type LibraryView, type Setting, viewOf } from '../catalog/view.ts';
import { followHost } from '../hosts/follow-host.ts';

/** A view that follows the disk. `current` first looks for what has changed since the watchers last spoke. */
export function liveView(setting: Setting, onFailure: (message: string) => void) {
  let view: LibraryView | undefined;
  const listener = {
    progress() {},
    failure: onFailure,
    update(discovery: LibraryView['discovery']) {
      view = viewOf(setting, discovery);
    },
  };
  const follower = followHost(setting.host, setting.env, listener, { depth: 'head' });
  return {
    async current(): Promise<LibraryView> {
      await follower.catchUp();
      if (!view) throw new Error('The skills could not be scanned.');
      return view;
    },
    close: follower.close,
  };
}
