package io.tenon.connect.jdbc.source.offset;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.jdbc.source.plan.ReadOrder;
import io.tenon.connect.jdbc.source.table.TableId;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * The format of the connector's source offsets. It is the format of Confluent's and Aiven's
 * sources, plus a {@code version} and a {@code key.<column>} for each key part of the {@link
 * ReadOrder}. Version 2 adds the fields of a {@link TableFingerprint}. Version 3 adds {@code
 * topic_name}, and is written only for a table whose topic is not named by its bare name.
 */
public final class SourceOffsets {
  private static final String VERSION = "version";
  private static final String ID = "incrementing";
  private static final String MILLIS = "timestamp";

  /** The nanosecond of the second, which includes the milliseconds. */
  private static final String NANOS = "timestamp_nanos";

  /**
   * A local time that falls into a daylight saving gap of the zone, and so cannot be recovered from
   * an instant.
   */
  private static final String LOCAL = "timestamp_local";

  private static final String KEY = "key.";
  private static final String PROTOCOL = "protocol";
  private static final String TABLE = "table";
  private static final Map<String, String> OF_QUERY = Map.of("query", "query");
  private static final String TOPIC_NAME = "topic_name";
  private static final Long FORMAT = 2L;
  private static final Long FORMAT_WITH_TOPIC = 3L;

  private final ReadOrder order;
  private final ZoneId zone;
  private final List<String> keyNames;
  private final @Nullable String topicName;

  /** The topic's name is what follows the prefix, or null if that is the table's bare name. */
  public SourceOffsets(ReadOrder order, ZoneId zone, @Nullable String topicName) {
    this.topicName = topicName;
    this.order = order;
    this.zone = zone;
    keyNames = order.parts().stream().map(part -> KEY + order.table().name(part.column())).toList();
  }

  /**
   * The source partitions under which a table's offset may be stored. This connector writes the
   * first, and other connectors may have written the rest.
   */
  public static List<Map<String, String>> partitions(TableId table, boolean bulk) {
    Map<String, String> bare = Map.of(TABLE, table.name());
    if (table.isQuery() || bulk) {
      return List.of(table.isQuery() ? OF_QUERY : bare);
    }
    return List.of(
        partition(table.qualified()),
        partition(String.join(".", table.parts())),
        partition(table.name()),
        bare);
  }

  /** The partitions that cannot be those of a table of the same name in another schema. */
  public static List<Map<String, String>> qualifiedPartitions(TableId table) {
    return List.of(partition(table.qualified()), partition(String.join(".", table.parts())));
  }

  /**
   * What followed the prefix in the topic to which the offset's row was sent. Returns null if the
   * offset does not tell, because this connector did not write it.
   */
  public static @Nullable String topicName(TableId table, @Nullable Map<String, ?> offset) {
    if (offset != null && offset.get(TOPIC_NAME) instanceof String name) {
      return name;
    }
    return offset == null || isOfAnotherSource(offset) ? null : table.name();
  }

  public static boolean isOfAnotherSource(Map<String, ?> offset) {
    return !offset.containsKey(VERSION);
  }

  /** The offset as text for an error message, without its fingerprint. */
  public static String describe(@Nullable Map<String, ?> offset) {
    if (offset == null) {
      return "bulk";
    }
    Map<String, ?> shown = new TreeMap<>(offset);
    shown.keySet().removeAll(TableFingerprint.FIELDS);
    return shown.toString();
  }

  /** The starting offset of a table that has no stored offset. */
  public static Map<String, Object> initial(@Nullable Instant time, @Nullable Long id) {
    Map<String, Object> offset = new HashMap<>(Map.of(VERSION, FORMAT));
    if (time != null) {
      offset.put(MILLIS, time.toEpochMilli());
    }
    if (id != null) {
      offset.put(ID, id);
    }
    return offset;
  }

  /** Refuses offsets that a task would not find or could not read. Any partition may be reset. */
  public static void check(Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
    offsets.forEach(
        (partition, offset) -> {
          if (offset == null) {
            return;
          } else if (!isPartition(partition)) {
            throw new ConnectException(
                "a partition must be written as {\"protocol\": \"1\", \"table\":"
                    + " \"public.orders\"}, or as {\"query\": \"query\"}");
          }
          for (String name : offset.keySet()) {
            if (!Set.of(VERSION, ID, MILLIS, NANOS, LOCAL, TOPIC_NAME).contains(name)
                && !TableFingerprint.FIELDS.contains(name)
                && !name.startsWith(KEY)) {
              throw new ConnectException(
                  "an offset has no "
                      + Names.quote(name)
                      + "; write it as {\"timestamp\": 1709287200000, \"incrementing\": 42}");
            }
          }
          requireFormat(offset);
          number(offset, ID);
          Instant time = instant(offset);
          if (time != null && !Objects.equals(time.toEpochMilli(), number(offset, MILLIS))) {
            throw new ConnectException(
                NANOS
                    + " is the whole fraction of the second, and contradicts "
                    + MILLIS
                    + "; leave it out");
          }
        });
  }

  public Map<String, Object> offset(List<?> position) {
    Map<String, Object> offset = new HashMap<>();
    offset.put(VERSION, topicName == null ? FORMAT : FORMAT_WITH_TOPIC);
    if (topicName != null) {
      offset.put(TOPIC_NAME, topicName);
    }
    for (int i = 0; i < position.size(); i++) {
      Object value = position.get(i);
      switch (order.parts().get(i).kind()) {
        case TIME -> putTime(offset, (Instant) value);
        case LOCAL_TIME -> putTime(offset, (LocalDateTime) value);
        case ID -> offset.put(ID, value);
        case KEY -> offset.put(keyNames.get(i), value);
      }
    }
    return offset;
  }

  /**
   * The position that an offset stands for. If the offset does not say how many of the rows with
   * its time or number were read, the position is before all of those rows, so they are read again.
   */
  public List<Object> position(Map<String, ?> offset) {
    requireFormat(offset);
    List<Object> position = new ArrayList<>();
    for (ReadOrder.Part part : order.parts()) {
      Object value =
          switch (part.kind()) {
            case TIME -> instant(offset);
            case LOCAL_TIME -> localTime(offset);
            case ID -> number(offset, ID);
            case KEY -> null;
          };
      if (value == null) {
        return part.kind() == ReadOrder.Kind.ID ? justBefore(position) : withKey(position, offset);
      }
      position.add(value);
    }
    return withKey(position, offset);
  }

  private List<Object> withKey(List<Object> cursor, Map<String, ?> offset) {
    Set<String> stored =
        offset.keySet().stream().filter(name -> name.startsWith(KEY)).collect(Collectors.toSet());
    List<String> wanted = keyNames.subList(cursor.size(), keyNames.size());
    if (stored.isEmpty() || cursor.isEmpty()) {
      // An offset of timestamp+incrementing may stand between two rows of its time.
      return cursor.size() == 1 && order.lead().isTime() && offset.containsKey(ID)
          ? justBefore(cursor)
          : cursor;
    } else if (!stored.equals(Set.copyOf(wanted))) {
      return justBefore(cursor);
    }
    wanted.stream()
        .map(offset::get)
        .forEach(
            value ->
                cursor.add(
                    Numbers.isWhole(value)
                        ? (Object) ((Number) value).longValue()
                        : String.valueOf(value)));
    return cursor;
  }

  private static List<Object> justBefore(List<Object> cursor) {
    if (!cursor.isEmpty()) {
      Object last = cursor.remove(cursor.size() - 1);
      cursor.add(
          last instanceof Long id
              ? (Object) (id - 1)
              : ((Temporal) last).minus(1, ChronoUnit.MICROS));
    }
    return cursor;
  }

  private static void putTime(Map<String, Object> offset, Instant time) {
    // A time of minus infinity has no count of milliseconds. Leaving it out is safe, since it comes
    // before every other time.
    if (time.isAfter(Instant.ofEpochMilli(Long.MIN_VALUE))) {
      offset.put(MILLIS, time.toEpochMilli());
      offset.put(NANOS, time.getLong(ChronoField.NANO_OF_SECOND));
    }
  }

  private void putTime(Map<String, Object> offset, LocalDateTime time) {
    ZonedDateTime zoned = time.atZone(zone);
    putTime(offset, zoned.toInstant());
    if (!zoned.toLocalDateTime().equals(time)) {
      offset.put(LOCAL, time.toString());
    }
  }

  private @Nullable LocalDateTime localTime(Map<String, ?> offset) {
    Instant time = instant(offset);
    if (offset.get(LOCAL) instanceof String text
        && LocalDateTime.parse(text).atZone(zone).toInstant().equals(time)) {
      return LocalDateTime.parse(text);
    }
    return time == null ? null : LocalDateTime.ofInstant(time, zone);
  }

  private static @Nullable Instant instant(Map<String, ?> offset) {
    Long millis = number(offset, MILLIS);
    Long nanos = number(offset, NANOS);
    if (millis == null) {
      return null;
    }
    return nanos == null
        ? Instant.ofEpochMilli(millis)
        : Instant.ofEpochSecond(Math.floorDiv(millis, 1000), nanos);
  }

  private static @Nullable Long number(Map<String, ?> offset, String name) {
    Object value = offset.get(name);
    try {
      return value == null ? null : Long.valueOf(value.toString().strip());
    } catch (NumberFormatException e) {
      throw new MisconfigurationException(
          "an offset's "
              + name
              + " must be a whole number"
              + (name.equals(MILLIS) ? " of milliseconds since 1970" : ""),
          e);
    }
  }

  private static void requireFormat(Map<String, ?> offset) {
    Long version = number(offset, VERSION);
    if (version != null && (version < 1 || version > FORMAT_WITH_TOPIC)) {
      throw new MisconfigurationException(
          "the offset has the version "
              + version
              + ", and this release reads only 1 to "
              + FORMAT_WITH_TOPIC);
    }
  }

  private static boolean isPartition(@Nullable Map<String, ?> partition) {
    return partition != null
        && (partition.equals(OF_QUERY)
            || (partition.get(TABLE) instanceof String table
                && (partition.size() == 1 || partition.equals(partition(table)))));
  }

  /**
   * Connect finds an offset by the bytes of this map, so the order of its keys is part of the
   * format.
   */
  private static Map<String, String> partition(String table) {
    Map<String, String> partition = new LinkedHashMap<>();
    partition.put(PROTOCOL, "1");
    partition.put(TABLE, table);
    return partition;
  }
}
