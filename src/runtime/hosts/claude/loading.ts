// What Claude Code does to a body as it loads a skill: it puts in arguments, and runs commands.
// A command that exits with an error fails the load too, which cannot be told without running it.
import path from 'node:path';
import { memoizeWeak } from '../../model/collections.ts';
import type { LoadRules, Placing, SkillText } from '../../model/load-rules.ts';
import type { FoundPower } from '../../model/power.ts';
import type { Problem } from '../../model/problem.ts';
import { type Inventory, SKILL_FILE } from '../../model/skill.ts';
import { counted, excerpt } from '../../model/wording.ts';
import { callChecker } from './calls.ts';
import { LABEL } from './paths.ts';
import { findRefusedCommands } from './powers.ts';
import { type ClaudeInventory, skillData } from './types.ts';

interface Found {
  replaced?: Problem;
  /** The commands that run on load and the grants, where there is such a command. */
  powers?: FoundPower[];
}

/** `$N` as the client replaces it. It keeps `\$1`, `US$1` and `$1.50`, and a higher number needs too many arguments. */
const POSITIONAL = /(?<![A-Za-z]|(?<!\\)\\)\$\d(?!\w|[.,]\d)/g;
/** The one awk program that the client leaves alone, up to the `$`. */
const PLAIN_AWK = /awk +(-F *\S+ +)?'\{ *print [^'}]*$/;
const BEFORE_PRICE =
  /\b(costs?|prices?|priced|fees?|charges?|budget|pays?|spends?|spent|worth)\b[^.]*$|(\b(than|under|over|every|saves?) |[~<>≈] ?)$/i;
const AFTER_PRICE =
  /^(\/(mo|yr|year|day|hr|hour|user|seat|[GT]B|\d)|\+|[-–]\$?\d| (each|per|[mb]illion|a (month|day|year))\b)/;
const OTHER_PRICE = /\$(\d\d|\d[.,]\d|\d[kKMB]\b)/;
/** Code whose `$1` is its own: a shell function or a script, an awk program, or a parameter of a query. */
const OWN_PARAMETER = /\w\(\) *\{|\blocal \w+=|\b(awk|sed|perl)\b|\b(WHERE|VALUES)\b|\.replace(All)?\(/;
const CONTEXT = 200;

/** A `$N` that the author meant as it stands. Where the skill takes arguments, that must be plain from its line. */
async function findReplaced({ text, bodyStart, fileName, rangeAt, detectCode }: SkillText) {
  const body = text.slice(bodyStart);
  const matches = [...body.matchAll(POSITIONAL)];
  if (matches.length === 0) return undefined;
  const isCode = await detectCode();
  const uses = matches.flatMap(({ 0: written, index }) => {
    const before =
      body
        .slice(Math.max(index - CONTEXT, 0), index)
        .split('\n')
        .at(-1) ?? '';
    const [after = ''] = body.slice(index + 2, index + CONTEXT).split('\n', 1);
    if (PLAIN_AWK.test(before)) return [];
    const inCode = isCode(index);
    const isPrice =
      AFTER_PRICE.test(after) || OTHER_PRICE.test(before + after) || (!inCode && BEFORE_PRICE.test(before));
    // A short code span, as in `gh pr view $1`, is how an argument is usually written.
    const isInBlock = inCode && !before.includes('`');
    return { written, index, isInBlock, isLiteral: isPrice || (inCode && OWN_PARAMETER.test(before)) };
  });
  const takesArguments =
    fileName !== SKILL_FILE || /^argument(s|-hint) *:/m.test(text.slice(0, bodyStart)) || body.includes('$ARGUMENTS');
  // A skill that meant `$3` as an argument would also use `$0` or `$1`.
  const hasFirst = uses.some(({ written, isLiteral }) => !isLiteral && Number(written[1]) < 2);
  const literal = uses.filter(({ isLiteral, isInBlock }) => isLiteral || (!takesArguments && (isInBlock || !hasFirst)));
  const [first] = literal;
  if (!first) return undefined;
  const others = literal.length > 1 ? ` The same goes for ${counted(literal.length - 1, 'more place')}.` : '';
  return {
    code: 'replaced_text',
    severity: 'warning',
    message: `When the skill is called with arguments, ${LABEL} puts one of them in place of this ${first.written}, so the model reads other text.${others}`,
    remedy: `Write \\${first.written} to keep it, or in a shell script \${${first.written.slice(1)}}.`,
    ...rangeAt(bodyStart + first.index, 2),
  } satisfies Problem;
}

async function findCommands({ bytes, text, fileName }: SkillText): Promise<FoundPower[] | undefined> {
  if (!/!`|```!/.test(text)) return undefined;
  const powers = (await import('./power-files.ts')).findInSkill(fileName, bytes).filter(({ cause }) => !cause);
  const needed = powers.filter(({ kind }) => kind === 'command' || kind === 'grant');
  return needed.some(({ kind }) => kind === 'command') ? needed : undefined;
}

function checkCommands(powers: readonly FoundPower[], placing: Placing): Problem[] {
  const [first, ...others] = findRefusedCommands(powers, placing);
  if (!first) return [];
  const more = others.length > 0 ? ` ${counted(others.length, 'more command')} would stop it too.` : '';
  return [
    {
      code: 'load_fails',
      severity: 'warning',
      line: first.power.line,
      message: `The skill fails to load. ${LABEL} first runs "${excerpt(first.power.text)}", even from a code block, but ${first.why}.${more}`,
      remedy: 'If it is only an example, put a space after the !. Otherwise allow the command, as in allowed-tools.',
    },
  ];
}

/** The folder gives the id, and `name` only a second command, which another skill may have taken. */
function checkAlias({ skill, inventory }: Placing): Problem[] {
  const alias = skill && !skill.plugin ? skillData(skill).alias : undefined;
  if (!skill || !alias || alias === skill.id || !inventory || !idsIn(inventory).has(alias)) return [];
  const message = `Its name, ${alias}, is another skill's id, so /${alias} runs that one. ${LABEL} knows this one only as ${skill.id}, after its folder.`;
  return [{ code: 'name_mismatch', severity: 'warning', message, remedy: `Set name to ${skill.id}.` }];
}

const idsIn = memoizeWeak(({ skills }: Inventory) => new Set(skills.map(({ id }) => id)));

/** For a skill that is not installed. An installed one has these among its hints. */
function checkCalls({ path: file, metadata, inventory, plugin }: Placing): Problem[] {
  if (plugin !== undefined) return [];
  const id = path.basename(file) === SKILL_FILE ? path.basename(path.dirname(file)) : path.basename(file, '.md');
  return callChecker((inventory as ClaudeInventory | undefined)?.settings.layers)({ ...metadata, id });
}

export const loading: LoadRules<Found> = {
  folderVariables: ['CLAUDE_SKILL_DIR'],
  readsSettings: true,
  async find(text) {
    const [replaced, powers] = [await findReplaced(text), await findCommands(text)];
    return replaced || powers ? { replaced, powers } : undefined;
  },
  judge: ({ replaced, powers } = {}, placing) => [
    ...(placing.skill ? checkAlias(placing) : checkCalls(placing)),
    ...(powers ? checkCommands(powers, placing) : []),
    ...(replaced ? [replaced] : []),
  ],
};
