import {HermesError, type Recognizer, type Synthesizer} from 'hermes/kit';
import {transcribeInPassages} from '../audio/passages.ts';
import {decodeWav} from '../audio/wav.ts';
import {voiceSettings as settings} from '../settings.ts';
import {type Account, addressOf, type Endpoint, post, requireKey, UPLOAD_SECONDS, upload} from './http.ts';

const TRANSCRIPTIONS = '/audio/transcriptions';
const VENDORS = {
  groq: {label: 'Groq', prefix: 'GROQ', url: 'https://api.groq.com/openai/v1', model: settings.groqModel},
  mistral: {label: 'Mistral', prefix: 'MISTRAL', url: 'https://api.mistral.ai/v1', model: settings.mistralModel},
};

const bearer = (key: string | undefined): Endpoint['headers'] => (key ? {authorization: `Bearer ${key}`} : {});

/** A key goes only to the address that it was issued for. */
function openaiEndpoint(account: Account, direction: 'Stt' | 'Tts', path: string): Endpoint {
  const {profile} = account;
  const [address, ownKey] = [settings[`openai${direction}Url`], settings[`openai${direction}Key`]];
  const url = addressOf(address.key, profile.get(address), 'http', path);
  const {origin} = new URL(address.default);
  const label = url.origin === origin ? 'OpenAI' : 'The speech server';
  const key = profile.get(ownKey)?.trim();
  if (key || url.origin !== origin) return {label, url, headers: bearer(key), keyName: ownKey.key};
  const isForOpenai = (profile.env('OPENAI_BASE_URL') ?? address.default).startsWith(`${origin}/`);
  const {name, value} = requireKey(
    account,
    label,
    ...(isForOpenai ? ['OPENAI_API_KEY'] : []),
    'VOICE_TOOLS_OPENAI_KEY',
  );
  return {label, url, headers: bearer(value), keyName: name};
}

function recognizer(account: Account, model: typeof settings.groqModel, endpoint: () => Endpoint): Recognizer {
  return {
    describe: () => `${account.profile.get(model)} at ${endpoint().url.host}`,
    transcribe(audio, options) {
      const fields = {model: account.profile.get(model), language: options.language};
      return transcribeInPassages(audio, {...options, seconds: UPLOAD_SECONDS}, (samples) =>
        upload(account, endpoint(), {...fields, samples}, options.signal),
      );
    },
  };
}

export const openaiRecognizer = (account: Account) =>
  recognizer(account, settings.openaiSttModel, () => openaiEndpoint(account, 'Stt', TRANSCRIPTIONS));

export function vendorRecognizer(account: Account, vendor: keyof typeof VENDORS): Recognizer {
  const {label, prefix, url: standard, model} = VENDORS[vendor];
  return recognizer(account, model, () => {
    const {name, value} = requireKey(account, label, `${prefix}_API_KEY`);
    const variable = `${prefix}_BASE_URL`;
    const url = addressOf(variable, account.profile.env(variable) ?? standard, 'http', TRANSCRIPTIONS);
    return {label, url, headers: bearer(value), keyName: name};
  });
}

export function openaiSynthesizer(account: Account): Synthesizer {
  const {profile} = account;
  const endpoint = () => openaiEndpoint(account, 'Tts', '/audio/speech');
  return {
    describe: () => `${profile.get(settings.openaiTtsModel)} at ${endpoint().url.host}`,
    async synthesize(input, signal) {
      const [model, voice] = [profile.get(settings.openaiTtsModel), profile.get(settings.openaiVoice)];
      const audio = decodeWav(await post(account, endpoint(), {model, voice, input, response_format: 'wav'}, signal));
      if (audio) return audio;
      throw new HermesError('speech_failed', `${endpoint().label} was asked for WAV, and sent something else.`);
    },
  };
}
