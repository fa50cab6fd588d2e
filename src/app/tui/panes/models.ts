import { span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import type { Model } from '../../../runtime/catalog/models.ts';
import { withContext } from '../../../runtime/catalog/view.ts';
import { effectBetween } from '../../../runtime/catalog/what-if.ts';
import { followsModel } from '../../../runtime/catalog/windows.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import type { Host } from '../../../runtime/hosts/host.ts';
import { describeEffect } from '../../../runtime/model/effect.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import { describeUnknownModel } from '../../../runtime/model/nearest.ts';
import { formatWindow, parseWindow } from '../../../runtime/model/report.ts';
import type { WindowPick } from '../../../runtime/picks.ts';
import { formatNumber, sentence } from '../../../runtime/wording.ts';
import { section } from '../../present/skill.ts';
import { budgetText, inAndOut } from '../../present/status.ts';
import type { Pane } from './pane.ts';

export interface WindowChoice {
  key: string;
  name: string;
  maker: string;
  window?: number;
  pick: WindowPick;
}

// A small number is more likely the start of a model's name, as in "4", than a window.
const SMALLEST_LIKELY_WINDOW = 1000;

const choices = rememberLast((host: Host, models: readonly Model[], query: string): WindowChoice[] => {
  const named = models.map(({ id, name, maker, contextWindow }) => ({
    key: `${maker}/${id}`,
    name,
    maker,
    window: contextWindow,
    // A host with its own table works the window out from the model and its settings.
    pick: followsModel(host) ? { model: id } : { contextWindow, model: name },
  }));
  const unset: WindowChoice = {
    key: 'unknown',
    name: followsModel(host) ? `As set in ${host.label}` : 'Unknown window',
    maker: '',
    pick: {},
  };
  // People write claude-haiku-4-5 as haiku 4.5.
  const matching = (followsModel(host) ? [unset, ...named] : [...named, unset]).filter(({ key, name, window }) =>
    matchesWords(query, `${name} ${name.replace(/(?<=\d)-(?=\d)/, '.')} ${key} ${formatWindow(window)}`),
  );
  const contextWindow = parseWindow(query);
  if (contextWindow === undefined) return matching;
  const typed = {
    key: 'typed',
    name: `${formatNumber(contextWindow)} tokens`,
    maker: 'as typed',
    window: contextWindow,
    pick: { contextWindow },
  };
  return contextWindow < SMALLEST_LIKELY_WINDOW ? [...matching, typed] : [typed, ...matching];
});

export const modelsPane: Pane<WindowChoice> = {
  title: 'Model',
  field: { label: () => 'Model or window: ' },
  typingHint: 'a name, or a size such as 128k or 1m',
  items: ({ host, models, lists }) => choices(host, models, lists.models.filter),

  filterProblem: (typed, { models }) => describeUnknownModel(typed.trim(), models),

  columns: () => [
    { title: 'MODEL', cell: ({ name }) => [span(name)] },
    { title: 'MAKER', width: 11, cell: ({ maker }) => [span(maker, 'dim')] },
    { title: 'WINDOW', width: 7, align: 'right', cell: ({ window }) => [span(window ? formatWindow(window) : '-')] },
  ],

  detail({ view, host }, { name, pick }) {
    const title: Paragraph = { text: name, tone: 'title' };
    if (!view) return [title];
    const { report } = withContext(view, { offered: view.context.offered, ...pick });
    return [
      title,
      { text: `${inAndOut(report)}\n${budgetText(report)}` },
      BLANK,
      {
        lead: span('→ ', 'accent'),
        text: sentence(`with it, ${describeEffect(effectBetween(view.report, report), 6)}`),
      },
      ...section('The budget', [{ text: `${host.wording.budgetRule}.` }]),
    ];
  },

  empty: () => [],
};
