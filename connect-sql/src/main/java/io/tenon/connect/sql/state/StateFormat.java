package io.tenon.connect.sql.state;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.Arrays;

/**
 * The layout of a store's keys and values, and the version that they and a shuffle's blocks carry.
 * It is a stored format, which {@code docs/architecture.md} describes.
 */
public final class StateFormat {
  public static final int VERSION = 1;

  /** The first byte of the key of a table's row or of a group. */
  public static final int ROW = 0;

  /** The first byte of the key of one value in a group's multiset. */
  public static final int MULTISET = 1;

  /**
   * The first byte of the key of a joined row, of an older version of a row, or of an older
   * session.
   */
  public static final int DETAIL = 2;

  /** The first byte of the key of a run of timers. */
  public static final int TIMERS = 3;

  /** The first byte of the key of what a shuffle's reader knows of one sender. */
  public static final int SENDER = 4;

  /** The first byte of the key of a block that has been read and not yet processed. */
  public static final int BLOCK = 5;

  /** The whole key of an operator's own cursor or counter. */
  public static final int CURSOR = 6;

  /** The limit on a key, a row or a group. Each must fit in a record of a changelog topic. */
  public static final int MAX_ENTRY_BYTES = 3 << 20;

  /** The limit on the records of internal topics. */
  public static final int MAX_RECORD_BYTES = 8 << 20;

  private StateFormat() {}

  /** Starts a key of this kind. */
  public static BinaryOutput key(int kind) {
    return new BinaryOutput().writeByte(kind);
  }

  /** Starts a value, with its version. */
  public static BinaryOutput value() {
    return new BinaryOutput().writeByte(VERSION);
  }

  /** Starts to read a value or a block, after its version. */
  public static BinaryInput open(byte[] stored) {
    BinaryInput in = new BinaryInput(stored);
    int version = in.readByte();
    if (version != VERSION) {
      throw new MisconfigurationException(
          "the script's state has version "
              + version
              + ", which a later Tenon Connect wrote; upgrade this worker");
    }
    return in;
  }

  /** Returns the least key that sorts after this one. */
  public static byte[] successor(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  /** Returns the least key that sorts after every key with this prefix. */
  public static byte[] endOfPrefix(byte[] prefix) {
    int last = prefix.length - 1;
    while (prefix[last] == -1) {
      last--;
    }
    byte[] end = Arrays.copyOf(prefix, last + 1);
    end[last]++;
    return end;
  }
}
