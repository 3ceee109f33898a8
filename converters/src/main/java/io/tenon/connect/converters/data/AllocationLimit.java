package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import org.apache.kafka.connect.data.Schema;

/**
 * Limits the memory that decoding one message may allocate. Without a limit, a few bytes could
 * expand to a wide Struct, a long decimal or any number of nulls. One unit is about one small
 * object on the heap.
 */
public final class AllocationLimit {
  private static final int UNITS_FOR_EACH_BYTE = 4;
  private static final int FREE_UNITS = 100_000;

  private int length;
  private long spent;

  public static int ofStruct(Schema struct) {
    return 1 + struct.fields().size() / 8;
  }

  public static int ofDecimal(int scale) {
    return Math.abs(scale) / 64;
  }

  public void start(int messageLength) {
    length = messageLength;
    restart();
  }

  /** Resets the count, so that the same message can be decoded again. */
  public void restart() {
    spent = 0;
  }

  public void spend(long units) {
    if (units
        > Math.min(FREE_UNITS + (long) UNITS_FOR_EACH_BYTE * length - spent, Integer.MAX_VALUE)) {
      throw new BadRecordException(
          "the message claims more values than its " + length + " bytes can hold");
    }
    spent += units;
  }
}
