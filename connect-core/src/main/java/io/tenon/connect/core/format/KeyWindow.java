package io.tenon.connect.core.format;

import io.tenon.connect.core.config.Durations;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.UnionValues;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * The window at the end of a key. Kafka Streams writes it after the key's own bytes: a start, or
 * for a session an end and then a start, each in eight bytes.
 *
 * @param sizeMs the size of each window, or 0 if it is not known or these are sessions
 */
public record KeyWindow(boolean isSession, long sizeMs) {
  public static final String TYPE = "window.type";
  public static final String SIZE = "window.size";

  /** The field of a key that has no fields of its own. */
  public static final String BARE_KEY = "key";

  public static final String START = "window_start";
  public static final String END = "window_end";

  private enum WindowType {
    TUMBLING,
    HOPPING,
    SESSION
  }

  public static void define(ConfigDef definition) {
    new OptionGroup(definition, "Windowed keys")
        .choice(
            TYPE,
            WindowType.class,
            null,
            "For keys that end in a window, as those of Kafka Streams, ksqlDB and scripts do. The"
                + " key gains the field `window_start`, and a session's gains `window_end` too.")
        .optional(
            SIZE,
            ConfigDef.Type.STRING,
            null,
            OptionGroup.parsedBy(Durations::parse),
            "The size of a tumbling or hopping window, such as `5 min`. It adds `window_end`.");
  }

  /** Returns null unless a converter's options state a window. Throws {@link OptionException}. */
  public static @Nullable KeyWindow of(Map<String, ?> options, boolean isKey) {
    String size = OptionValues.text(options, SIZE);
    boolean isStated = !OptionValues.text(options, TYPE).isEmpty();
    boolean isSession = OptionValues.is(options, TYPE, WindowType.SESSION.name());
    if (!size.isEmpty() && (isSession || !isStated)) {
      throw new OptionException(SIZE, "it is for " + TYPE + "=tumbling or hopping");
    } else if (isStated && !isKey) {
      throw new OptionException(
          TYPE, "only a key ends in a window; set it for the key's converter");
    }
    try {
      return isStated
          ? new KeyWindow(isSession, size.isEmpty() ? 0 : Durations.parse(size).toMillis())
          : null;
    } catch (IllegalArgumentException e) {
      throw new OptionException(SIZE, String.valueOf(e.getMessage()));
    }
  }

  /** Returns the names of the fields that the window adds to a key. */
  public List<String> fields() {
    return isSession || sizeMs > 0 ? List.of(START, END) : List.of(START);
  }

  /** Returns the schema of a key with its window. */
  public Schema addedTo(Schema key) {
    SchemaBuilder row = SchemaBuilder.struct().optional();
    if (hasFields(key)) {
      row.name(key.name());
      key.fields().forEach(field -> row.field(field.name(), field.schema()));
    } else {
      row.field(BARE_KEY, key);
    }
    for (String name : fields()) {
      requireFree(name, row.field(name) != null);
      row.field(name, Timestamp.SCHEMA);
    }
    return row.build();
  }

  /** Returns the schema of a row without the fields of a window. */
  public static Schema removedFrom(Schema row) {
    SchemaBuilder key = SchemaBuilder.struct().name(row.name());
    row.fields().stream()
        .filter(field -> !isBound(field.name()))
        .forEach(field -> key.field(field.name(), field.schema()));
    return key.build();
  }

  public static boolean isBound(String name) {
    return name.equalsIgnoreCase(START) || name.equalsIgnoreCase(END);
  }

  /** Returns whether keys of this schema are rows, and not bare values. */
  public static boolean hasFields(Schema key) {
    return ConnectType.of(key) == ConnectType.STRUCT && !UnionValues.standsForBranch(key);
  }

  /** Throws {@link BadRecordException} if a key has a field of its own with a bound's name. */
  public static void requireFree(String bound, boolean isTaken) {
    if (isTaken) {
      throw new BadRecordException(
          "the key has a field " + bound + " of its own, which its window would replace");
    }
  }

  /** Returns the key's own bytes. Throws {@link BadRecordException} if it has no window. */
  public byte[] strip(byte[] key) {
    if (key.length < length()) {
      throw new BadRecordException("the key is too short to end in a window; check its type");
    }
    return Arrays.copyOf(key, key.length - length());
  }

  public long start(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
  }

  public long end(byte[] key) {
    return isSession ? ByteBuffer.wrap(key).getLong(key.length - length()) : start(key) + sizeMs;
  }

  /** The end is written only for a session. */
  public byte[] append(byte[] key, long start, long end) {
    ByteBuffer bytes = ByteBuffer.allocate(key.length + length()).put(key);
    return (isSession ? bytes.putLong(end) : bytes).putLong(start).array();
  }

  /** Returns how many bytes the window adds to a key. */
  public int length() {
    return isSession ? 2 * Long.BYTES : Long.BYTES;
  }
}
