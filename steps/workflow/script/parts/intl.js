// Intl, which the engine lacks, in English. The classes that are not here, and
// other languages, end the run without a verdict rather than give other text.
'use strict';
(function ({ host, hide, here }) {
  const lacks = what => { host('lacking', what, here()); throw new Error(what) }
  function wantEnglish(name, locales) {
    const locale = [locales ?? []].flat()[0] ?? 'en'
    if (!/^en(-US)?$/i.test(locale)) lacks(`${name} for ${locale}`)
  }

  // Numbers and dates are formatted by format.go, which gets the value as text.
  function elsewhere(target, method, value, ...args) {
    const type = value instanceof Date ? 'date' : typeof value, number = type === 'bigint' ? value : Number(value)
    const { result, name, message } = host('format', JSON.stringify([target, method, type, Object.is(number, -0) ? '-0' : String(number), ...args]))
    if (name) throw new globalThis[name](message)
    return result
  }
  hide('Intl', {})
  hide('getCanonicalLocales', locales => elsewhere('Intl', 'getCanonicalLocales', 0, locales), Intl)
  for (const name of ['NumberFormat', 'DateTimeFormat']) {
    function Format(locales, options) {
      wantEnglish(`Intl.${name}`, locales)
      const format = Object.create(Format.prototype), given = { ...options }, resolved = elsewhere(name, 'resolvedOptions', 0, locales, given)
      for (const method of ['format', 'formatToParts']) {
        hide(method, value => elsewhere(name, method, name === 'DateTimeFormat' && value === undefined ? Date.now() : value, locales, given), format)
      }
      return hide('resolvedOptions', () => ({ ...resolved }), format)
    }
    hide('supportedLocalesOf', locales => elsewhere(name, 'supportedLocalesOf', 0, locales), Format)
    hide(name, Format, Intl)
  }
  for (const [{ prototype }, ...kinds] of [[Date, '', 'Date', 'Time'], [Number, ''], [BigInt, '']]) {
    for (const method of kinds.map(kind => `toLocale${kind}String`)) {
      hide(method, function (locales, options) {
        wantEnglish(`${method}()`, locales)
        return elsewhere('value', method, this, locales, options)
      }, prototype)
    }
  }

  class ListFormat {
    #two
    #middle
    #last
    constructor(locales, { type = 'conjunction', style = 'long' } = {}) {
      wantEnglish('Intl.ListFormat', locales)
      const word = type === 'disjunction' ? 'or' : type === 'conjunction' && { long: 'and', short: '&' }[style]
      this.#middle = type === 'unit' && style === 'narrow' ? ' ' : ', '
      this.#two = word ? ` ${word} ` : this.#middle
      this.#last = word ? `, ${word} ` : this.#middle
    }
    formatToParts(items = []) {
      return [...items].flatMap((value, i, { length }) => {
        if (typeof value !== 'string') throw new TypeError('Intl.ListFormat takes only strings')
        const before = { type: 'literal', value: length === 2 ? this.#two : i === length - 1 ? this.#last : this.#middle }
        return [before, { type: 'element', value }].slice(i ? 0 : 1)
      })
    }
    format(items) { return this.formatToParts(items).map(part => part.value).join('') }
  }

  class PluralRules {
    #ordinal
    #digits
    constructor(locales, options = {}) {
      wantEnglish('Intl.PluralRules', locales)
      this.#ordinal = options.type === 'ordinal'
      this.#digits = new Intl.NumberFormat('en', { ...options, useGrouping: false })
    }
    select(number) {
      const text = this.#digits.format(Math.abs(number))
      if (!this.#ordinal) return text === '1' ? 'one' : 'other'
      return Math.trunc(text % 100 / 10) !== 1 && { 1: 'one', 2: 'two', 3: 'few' }[text % 10] || 'other'
    }
  }

  class RelativeTimeFormat {
    #inWords
    constructor(locales, { numeric, style = 'long' } = {}) {
      wantEnglish('Intl.RelativeTimeFormat', locales)
      if (style !== 'long') lacks(`Intl.RelativeTimeFormat in the ${style} style`)
      this.#inWords = numeric === 'auto'
    }
    format(number, units) {
      const unit = /^(second|minute|hour|day|week|month|quarter|year)s?$/.exec(units)?.[1]
      if (!unit || !isFinite(number)) throw new RangeError(`Intl.RelativeTimeFormat cannot format ${number} ${units}`)
      const words = { second: [, 'now'], minute: [, 'this minute'], hour: [, 'this hour'], day: ['yesterday', 'today', 'tomorrow'] }[unit] ??
        [`last ${unit}`, `this ${unit}`, `next ${unit}`]
      const count = new Intl.NumberFormat('en').format(Math.abs(number)), span = `${count} ${unit}${count === '1' ? '' : 's'}`
      return this.#inWords && words[Math.round(number * 100) / 100 + 1] || (1 / number < 0 ? `${span} ago` : `in ${span}`)
    }
  }

  class Segmenter {
    constructor(locales, { granularity = 'grapheme' } = {}) {
      if (granularity !== 'grapheme') lacks(`Intl.Segmenter by ${granularity}`)
    }
    segment(text) {
      const input = String(text), segments = []
      let index = 0
      for (const { length } of host('graphemes', input)) segments.push({ segment: input.slice(index, index + length), index: (index += length) - length, input })
      return {
        [Symbol.iterator]: () => segments.values(),
        containing: (at = 0) => segments.find(s => s.index <= at && at < s.index + s.segment.length),
      }
    }
  }

  const rest = (name, members) => ({ get: (target, key) => members.includes(key) ? lacks(`Intl.${name}'s ${key}`) : target[key] })
  for (const made of [ListFormat, PluralRules, RelativeTimeFormat, Segmenter]) {
    Object.setPrototypeOf(made.prototype, new Proxy({}, rest(made.name, ['resolvedOptions', 'formatToParts', 'selectRange'])))
    hide('supportedLocalesOf', () => lacks(`Intl.${made.name}.supportedLocalesOf`), made)
    hide(made.name, made, Intl)
  }
  for (const name of ['DisplayNames', 'DurationFormat', 'Locale']) hide(name, function () { lacks(`Intl.${name}`) }, Intl)
})
