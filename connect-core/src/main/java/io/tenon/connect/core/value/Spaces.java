package io.tenon.connect.core.value;

/**
 * Spaces in text that spells a number or a time. Web pages and spreadsheets leave no-break spaces
 * around such text, and recent formatters put a narrow one before "PM".
 */
final class Spaces {
  private Spaces() {}

  /** The text with ordinary spaces in place of no-break ones, and with none at its ends. */
  static String strip(String text) {
    return text.replace('\u00a0', ' ').replace('\u202f', ' ').strip();
  }
}
