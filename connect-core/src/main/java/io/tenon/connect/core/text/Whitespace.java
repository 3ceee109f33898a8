package io.tenon.connect.core.text;

/**
 * Spaces in text that spells a number or a time. Web pages and spreadsheets leave no-break spaces
 * around such text, and recent formatters put a narrow one before "PM".
 */
public final class Whitespace {
  private Whitespace() {}

  /** The text with ordinary spaces in place of no-break ones, and with none at its ends. */
  public static String strip(String text) {
    return text.replace('\u00a0', ' ').replace('\u202f', ' ').strip();
  }
}
