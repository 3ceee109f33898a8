package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;

/**
 * Writes the same text as {@link Double#toString}, but faster. Most doubles in records are prices
 * and measurements with a few decimals, and those can be printed as whole numbers of millionths.
 * Not thread-safe.
 */
final class DoubleWriter implements JsonValueWriter {
  private static final int MILLION = 1_000_000;

  /** Outside this range, the text has an exponent. */
  private static final double SMALLEST_PLAIN = 1e-3;

  private static final double SMALLEST_LARGE = 1e7;

  private final char[] text = new char[16];

  @Override
  public void write(JsonGenerator out, Object value) throws IOException {
    double number = (Double) value;
    double size = Math.abs(number);
    long millionths = Math.round(size * MILLION);
    // No other decimal of at most 15 digits gives the same double, so this one is the shortest.
    if (size < SMALLEST_PLAIN || size >= SMALLEST_LARGE || millionths / (double) MILLION != size) {
      out.writeNumber(number);
      return;
    }
    text[0] = '-';
    int point = NumberOutput.outputInt((int) (millionths / MILLION), text, number < 0 ? 1 : 0);
    // Adding a million keeps the fraction's leading zeros. The point then overwrites the extra 1.
    int end = NumberOutput.outputInt(MILLION + (int) (millionths % MILLION), text, point);
    text[point] = '.';
    while (end > point + 2 && text[end - 1] == '0') {
      end--;
    }
    out.writeNumber(text, 0, end);
  }
}
