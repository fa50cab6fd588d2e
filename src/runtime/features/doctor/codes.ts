// Every code that a finding can have. The doctor orders its report by this table, and docs/findings.md prints it.

import type { Harm, Severity } from '../../model/problem.ts';

/** `severity` is the usual one. It is an error wherever an agent skips the skill for that fault. */
type Entry = readonly [severity: Severity, meaning: string];

/** Within a harm, the worse code comes first. `FIELD` stands for the name of any field. */
const TABLE: Record<Harm, Record<string, Entry>> = {
  unseen: {
    blocked_path: ['error', 'A root or a settings file lies behind a link that is not followed'],
    read_failed: ['error', 'A root or a settings file cannot be read'],
    invalid_json: ['error', 'A settings file is not valid JSON'],
    invalid_toml: ['error', 'A settings file is not valid TOML'],
    invalid_state: ['error', "The agent's state file cannot be parsed"],
    invalid_settings: ['error', 'A settings file has a shape that the agent refuses'],
    invalid_setting: ['error', 'A setting has a value that the agent refuses'],
    invalid_plugin: ['error', "The agent refuses the skill's plugin"],
    invalid_manifest: ['warning', "A plugin's manifest cannot be used"],
    inactive_extension: ['warning', "The agent does not load the skill's extension"],
    untrusted: ['warning', 'The agent does not trust the project, and reads no skills there'],
    former_root: ['warning', 'The agent no longer reads the folder that the skill lies in'],
    wrong_file_name: ['error', 'The file is not called exactly `SKILL.md`'],
    unreadable: ['error', 'The file or its folder cannot be read'],
    not_a_file: ['error', '`SKILL.md` is no regular file'],
    too_large: ['error', 'The file is larger than the agent reads'],
    no_folder: ['warning', 'The file lies directly in a root'],
    too_deep: ['warning', 'The skill lies deeper than the agent looks'],
    inside_skill: ['warning', 'The skill lies inside another, where the agent does not look'],
    ignored: ['warning', 'An ignore file such as `.gitignore` hides the skill from the agent'],
    broken_link: ['warning', 'A link in a root leads nowhere'],
    link_as_text: ['warning', 'A checkout or a copy turned a link into a text file'],
    shortcut: ['warning', 'A Finder alias or a Windows shortcut stands in for a link'],
    archive: ['warning', 'A skill in a root was never unpacked'],
    empty_submodule: ['warning', 'A git submodule in a root was never checked out'],
    not_downloaded: ['warning', 'A cloud placeholder or a Git LFS pointer stands in for the file'],
    wrong_format: ['warning', 'The file is rich text, a web page or another format than Markdown'],
    wrong_plugin_path: ['warning', "A plugin's manifest does not lead to its skills"],
    symlinked_file: ['warning', '`SKILL.md` is a link, which the agent does not follow'],
    symlinked_folder: ['warning', 'A folder is a link, which the agent does not follow'],
    hard_link: ['warning', '`SKILL.md` has a second hard link, which the agent refuses'],
    ignored_root: ['note', "The agent's settings have it skip this root"],
    hidden_folder: ['warning', 'The agent passes over a folder of that name'],
    bad_name: ['warning', 'The agent refuses the name of the folder or file'],
    same_name: ['warning', 'The agent keeps only one skill of that name from the plugin'],
    other_product: ['warning', '`agents/openai.yaml` limits the skill to another product'],
    folder_limit: ['warning', 'The root has more folders than the agent searches'],
    entry_limit: ['warning', 'The root has more entries than the agent searches'],
    skill_limit: ['warning', 'The root has more skills than the agent loads'],
    missing_frontmatter: ['error', 'The file has no frontmatter'],
    missing_FIELD: ['error', 'A field that the agent requires is absent or empty'],
    invalid_field: ['error', 'A field has a shape that the agent refuses'],
  },
  misread: {
    malformed_frontmatter: ['error', 'The frontmatter is not valid YAML'],
    misplaced_frontmatter: ['warning', 'Something stands above the frontmatter'],
    unreadable_encoding: ['warning', 'The file is saved as UTF-16'],
    byte_order_mark: ['warning', 'The file starts with a byte order mark'],
    frontmatter_cut_short: ['warning', 'A `---` inside a line ends the frontmatter early'],
    frontmatter_too_long: ['warning', 'The frontmatter is longer than skilltop reads'],
    invalid_FIELD: ['warning', "A field's value breaks the agent's rule for it"],
    miswritten_field: ['warning', 'A field is spelled so that the agent ignores it'],
    comment_in_value: ['warning', 'YAML drops the text from a `#` on'],
    hidden_characters: ['warning', 'The model reads text that a person cannot see'],
    not_utf8: ['warning', 'The file has bytes that are not UTF-8'],
    macos_metadata: ['warning', 'A `._` file of macOS is listed as a command'],
    duplicate_id: ['warning', 'Another skill has the same name and a different text'],
    duplicate_name: ['warning', 'Another skill has the same display name'],
    ignored_sidecar: ['warning', 'Codex ignores a faulty `agents/openai.yaml`'],
    long_description: ['warning', 'The agent cuts the description'],
  },
  broken: {
    load_fails: ['warning', 'The body has a `!` command that the agent refuses, so the skill never loads'],
    denied_skill: ['warning', 'A permission rule refuses each call by the model, and the skill stays listed'],
    captures_command: ['warning', "The skill's name takes over one of the agent's own commands"],
    unset_variable: ['warning', 'A path starts with a variable that the agent does not replace there'],
    script_cannot_start: ['warning', 'A script that the body runs has CRLF line ends, a BOM or no `#!` line'],
    body_cut: ['warning', 'The agent cuts the body'],
    body_too_large: ['warning', 'The body is larger than the agent loads'],
    broken_dependency: ['warning', 'A `!$NAME` is missing, disabled, circular or too deep'],
    not_executable: ['warning', 'The skill runs a script by its name, and the script has no execute bit'],
    missing_file: ['warning', 'The body sends the model to a file that is not there'],
    replaced_text: ['warning', 'The agent puts an argument in place of a `$1` that was meant as text'],
  },
  weak: {
    no_description: ['warning', 'The skill has no description'],
    empty_description: ['warning', 'The description is empty'],
    description_from_body: ['warning', 'The start of the body stands in for a description'],
    placeholder_description: ['warning', 'The description is still the one that `new` wrote'],
    description_repeats_name: ['warning', 'The description says no more than the name'],
    name_mismatch: ['warning', 'The name differs from the folder, so that a call goes astray'],
    repaired_yaml: ['warning', 'The agent guesses at invalid YAML. A note if it guesses right'],
    wide_encoding: ['warning', 'The file is saved in an encoding that few agents read'],
    changed_name: ['warning', 'The agent lists the skill under another name'],
    FIELD_too_long: ['warning', 'A field is longer than the agent advises'],
    conflicted_copy: ['warning', 'A sync conflict left another version beside `SKILL.md`'],
    stale_plugin: ['warning', "A plugin's installed copy differs from the marketplace's"],
    invalid_lock: ['warning', 'A lock cannot be parsed'],
    stale_lock: ['warning', 'A lock records a skill that is not installed'],
    stale_rule: ['note', 'A rule in the settings names no skill'],
    ignored_override: ['warning', 'The agent ignores a setting for the skill'],
    ignored_rule: ['warning', 'The agent ignores a rule for the skill'],
    rule_names_folder: ['warning', "A rule names the skill's folder, and so has no effect"],
    versioned_rule: ['warning', "A rule will lapse with the plugin's next version"],
    plugin_still_on: ['warning', 'A setting fails to turn the plugin off'],
    untrusted_project: ['warning', "The agent ignores an untrusted project's settings"],
    invalid_config: ['warning', '`skilltop.yaml` cannot be used, so it leaves nothing out'],
    body_not_checked: ['warning', 'The body could not be read'],
    foreign_field: ['note', 'The agent ignores a field that was meant to act there'],
    not_portable: ['note', 'Maka ignores `disable-model-invocation`'],
    unsupported_field: ['note', 'Maka ignores a field that was meant to act there'],
  },
  untidy: {
    similar_skill: [
      'note',
      'Another skill [does the same job](tidy.md#the-same-job-twice), or is a copy or backup of it',
    ],
    identical_copy: ['note', 'Another copy has the same text'],
    nested_skill: ['note', 'The skill lies inside another, and counts as one of its own'],
    same_file: ['note', 'One file has two names'],
    same_folder: ['note', 'One folder has two names in a root'],
    same_root: ['note', 'One root has two names'],
  },
};

export const CODES = Object.entries(TABLE)
  .flatMap(([harm, codes]) =>
    Object.entries(codes).map(([code, [severity, meaning]]) => ({ code, severity, harm: harm as Harm, meaning })),
  )
  .map((entry, rank) => ({ ...entry, rank }));

const BY_CODE = new Map(CODES.map((entry) => [entry.code, entry]));

export const describeCode = (code: string) =>
  BY_CODE.get(code) ??
  BY_CODE.get(code.replace(/^(missing|invalid)_.+/, '$1_FIELD').replace(/.+_too_long$/, 'FIELD_too_long'));
