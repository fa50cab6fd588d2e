// The values in a plugin's manifest that make Codex load nothing of the plugin. Other keys may hold anything.
import { isRecord } from '../../collections.ts';
import { valueAt } from '../../key-path.ts';

export const SCHEMA_FAMILY = 'https://agent-plugins.org/schemas/';
const SCHEMA = `${SCHEMA_FAMILY}1.0.0/plugin.schema.json`;
export const WRONG_SCHEMA = `$schema must be ${SCHEMA}`;

type Kind = readonly [wanted: string, accepts: (value: unknown) => boolean];

const isText = (value: unknown) => typeof value === 'string';
const isTexts = (value: unknown) => Array.isArray(value) && value.every(isText);
const TEXT: Kind = ['a string', isText];
const TEXT_OR_NULL: Kind = ['a string', (value) => value === null || isText(value)];
const TEXTS: Kind = ['a list of strings', isTexts];

// Codex also takes a list in the place of these objects, as their fields in order.
const INTERFACE: Kind = ['an object', (value) => value === null || isRecord(value) || isTexts(value)];
const AUTHOR: Kind = [
  'an object with no more than the strings name, email and url',
  (value) =>
    isTexts(value) ||
    (isRecord(value) && Object.entries(value).every(([key, text]) => /^(name|email|url)$/.test(key) && isText(text))),
];

const each = (keys: string, kind: Kind, parent = '') => keys.split(' ').map((key) => [parent + key, kind] as const);

const CLASSIC_KINDS = [
  ...each('name', TEXT),
  ...each('version description apps', TEXT_OR_NULL),
  ...each('keywords interface.capabilities interface.screenshots', TEXTS),
  ...each('interface', INTERFACE),
  ...each('displayName shortDescription longDescription developerName category', TEXT_OR_NULL, 'interface.'),
  ...each('brandColor composerIcon logo logoDark websiteURL websiteUrl', TEXT_OR_NULL, 'interface.'),
  ...each('privacyPolicyURL privacyPolicyUrl termsOfServiceURL termsOfServiceUrl', TEXT_OR_NULL, 'interface.'),
];

const PORTABLE_KINDS = [
  ...each('version description homepage repository license', TEXT),
  ...each('keywords', TEXTS),
  ...each('author', AUTHOR),
];

const PORTABLE_NAME = /^(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?$/;

function firstFault(kinds: typeof CLASSIC_KINDS, fields: unknown): string | undefined {
  const wrong = kinds.find(([key, [, accepts]]) => {
    const value = valueAt(fields, key.split('.'));
    return value !== undefined && !accepts(value);
  });
  return wrong && `${wrong[0]} must be ${wrong[1][0]}`;
}

/** For a manifest in `.codex-plugin` or the like. */
export const classicFault = (fields: unknown) => firstFault(CLASSIC_KINDS, fields);

/** For a manifest in the Agent Plugins format. */
export function portableFault(fields: Record<string, unknown>): string | undefined {
  if (fields.$schema !== SCHEMA) return WRONG_SCHEMA;
  if (typeof fields.name !== 'string' || !PORTABLE_NAME.test(fields.name))
    return 'name must be up to 64 lower-case letters and digits, with single dots or hyphens between them';
  return firstFault(PORTABLE_KINDS, fields);
}
