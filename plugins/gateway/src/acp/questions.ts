import type {PermissionOption, RequestPermissionRequest} from '@agentclientprotocol/sdk/unstable';
import type {QuestionEvent} from 'hermes/kit';
import {codeContent, type ToolCalls, textContent} from './tool-calls.ts';

type Request = Omit<RequestPermissionRequest, 'sessionId'>;

const APPROVALS: PermissionOption[] = [
  {optionId: 'once', name: 'Allow once', kind: 'allow_once'},
  {optionId: 'session', name: 'Allow for this session', kind: 'allow_always'},
  {optionId: 'always', name: 'Always allow', kind: 'allow_always'},
  {optionId: 'deny', name: 'Deny', kind: 'reject_once'},
];

const option = (optionId: string, name = optionId): PermissionOption => ({optionId, name, kind: 'allow_once'});

/** A question with choices becomes a permission request. For one that needs typing, this gives what to tell the user. */
export function permissionRequestOf(question: QuestionEvent, tools: ToolCalls): Request | string {
  const diff = 'diff' in question && question.diff ? tools.diffContent(question.diff) : [];
  const choose = (title: string, options: PermissionOption[]): Request => ({
    toolCall: {toolCallId: `question:${question.question_id}`, title, kind: 'other', content: diff},
    options,
  });
  switch (question.type) {
    case 'approval.request': {
      const content = [
        textContent(`This needs approval: ${question.reason}.`),
        ...(diff.length > 0 ? diff : [codeContent(question.summary)]),
      ];
      return {toolCall: {toolCallId: tools.idOfApproved(question), content}, options: APPROVALS};
    }
    case 'confirm.request':
      return choose(question.message, [option('yes', 'Yes'), {optionId: 'no', name: 'No', kind: 'reject_once'}]);
    case 'pick.request':
      return choose(
        question.title,
        question.choices.map(({value, label}) => option(value, label)),
      );
    case 'clarify.request':
      if (!question.choices?.length) return `${question.question}\nAnswer in your next message.`;
      return choose(
        question.question,
        question.choices.map((choice) => option(choice)),
      );
    case 'secret.request':
      return `${question.prompt}\nA secret cannot be typed here. Save it with \`hermes config set NAME VALUE\`.`;
  }
}
