import { Box, Text } from 'ink';
import TextInput from 'ink-text-input';
import { Lines } from './Lines.tsx';
import { gap, span, type Tone } from './line.ts';
import { widthOf } from './text.ts';

interface PromptProps {
  label: string;
  value: string;
  onChange(value: string): void;
  /** Shown after the text, in what room is left. */
  note: { text: string; tone: Tone };
  width: number;
}

/** A one-line text field. */
export function Prompt({ label, value, onChange, note, width }: PromptProps) {
  const labelWidth = Math.min(label.length + 1, width - 1);
  const fieldWidth = Math.min(widthOf(value) + 1, width - labelWidth);
  return (
    <Box height={1} flexShrink={0}>
      <Lines lines={[[gap(1), span(label, 'title')]]} width={labelWidth} />
      <Box width={fieldWidth} flexShrink={0}>
        <Text wrap="truncate-start">
          <TextInput value={value} onChange={onChange} />
        </Text>
      </Box>
      <Lines lines={[note.text ? [gap(2), span(note.text, note.tone)] : []]} width={width - labelWidth - fieldWidth} />
    </Box>
  );
}
