// Profiles in words and columns.

import { span } from '../../components/line.ts';
import type { Column } from '../../components/table.ts';
import { formatNumber } from '../../runtime/model/wording.ts';
import type { ProfileItem } from '../../runtime/session/profiles.ts';
import { formatTokens } from './status.ts';

const figure = (title: string, textOf: (profile: ProfileItem) => string): Column<ProfileItem> => ({
  ...{ title, width: 6, align: 'right' },
  cell: (profile) => [profile.refusal ? span('-', 'dim') : span(textOf(profile))],
});

/** The figures are those of the whole catalog once the profile is used. */
export const PROFILE_COLUMNS = {
  name: { title: 'PROFILE', cell: ({ name }) => [span(name)] },
  state: {
    title: 'STATE',
    width: 7,
    cell: ({ state, refusal }) => [
      refusal ? span('faulty', 'bad') : span(state ?? '', state === 'active' ? 'good' : 'warn'),
    ],
  },
  skills: figure('SKILLS', ({ catalog }) => formatNumber(catalog.advertisedCount)),
  tokens: figure('TOKENS', ({ catalog }) => formatTokens(catalog.used, catalog)),
  from: {
    title: 'FROM',
    width: 16,
    cell: ({ scope, isDefault }) => [span(`${scope}${isDefault ? ', default' : ''}`, 'dim')],
  },
} satisfies Record<string, Column<ProfileItem>>;
