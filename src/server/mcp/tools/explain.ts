import { z } from 'zod';
import { explanationOf, explanations } from '../../../engine/explain.ts';
import { loadKnowledge } from '../../../engine/knowledge.ts';
import { pageOf, pagingInput, pagingOutput } from '../page.ts';
import { word } from '../schemas.ts';
import { defineTool } from '../tool.ts';

const links = z.array(z.looseObject({ id: z.string() })).optional();

export const explainTool = defineTool({
  name: 'explain',
  description:
    'Describes one diagnosis: how it shows, what it can cause or follow from, and how it is usually fixed. Without an id, lists them all.',
  input: { id: word.optional().describe("A finding's id, such as etcd/slow-disk."), ...pagingInput(200, 200) },
  output: {
    diagnoses: z.array(
      z.looseObject({
        id: z.string(),
        summary: z.string(),
        details: z.string().optional(),
        fix: z.string().optional(),
        explains: links,
        explainedBy: links,
      }),
    ),
    ...pagingOutput,
  },
  async run(given, _context: undefined) {
    const knowledge = await loadKnowledge();
    if (given.id) return { diagnoses: [explanationOf(given.id, knowledge)], total: 1, nextOffset: null };
    const summaries = explanations(knowledge).map(({ id, summary }) => ({ id, summary }));
    const { items, ...paging } = pageOf(summaries, given);
    return { diagnoses: items, ...paging };
  },
});
