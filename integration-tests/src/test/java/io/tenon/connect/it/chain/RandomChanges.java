package io.tenon.connect.it.chain;

import io.tenon.connect.localstack.database.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Random changes to a table of PostgreSQL, and the records that a topic would have of them. */
final class RandomChanges {
  static final String TABLE =
      "CREATE TABLE source (id int PRIMARY KEY, code text NOT NULL UNIQUE, status text NOT NULL,"
          + " qty int, customer_id int, tags int[])";

  private static final int IDS = 6;
  private static final Schema KEY =
      SchemaBuilder.struct()
          .name("shop.public.source.Key")
          .field("id", Schema.INT32_SCHEMA)
          .build();
  private static final Schema ROW =
      SchemaBuilder.struct()
          .name("shop.public.source.Value")
          .optional()
          .field("id", Schema.INT32_SCHEMA)
          .field("code", Schema.STRING_SCHEMA)
          .field("status", Schema.STRING_SCHEMA)
          .field("qty", Schema.OPTIONAL_INT32_SCHEMA)
          .field("customer_id", Schema.OPTIONAL_INT32_SCHEMA)
          .field("tags", SchemaBuilder.array(Schema.INT32_SCHEMA).optional().build())
          .build();
  private static final Schema ENVELOPE =
      SchemaBuilder.struct()
          .name("shop.public.source.Envelope")
          .field("before", ROW)
          .field("after", ROW)
          .field("op", Schema.STRING_SCHEMA)
          .build();

  final List<ChangeRecord> entries = new ArrayList<>();

  private final Random random;
  private final TopicFormat format;
  private final boolean schemas;
  private final Map<Integer, Map<String, Object>> rows = new HashMap<>();

  enum TopicFormat {
    /** Debezium's events under REPLICA IDENTITY FULL. */
    WHOLE_EVENTS,

    /**
     * Under the default replica identity, an update has no {@code before}, and a delete has only
     * its key there.
     */
    PARTIAL_EVENTS,
    UPSERTS
  }

  record ChangeRecord(SchemaAndValue key, SchemaAndValue value) {}

  RandomChanges(Random random, TopicFormat format, boolean schemas, Database database) {
    this.random = random;
    this.format = format;
    this.schemas = schemas;
    List<String> statements = new ArrayList<>(List.of("TRUNCATE source"));
    for (int i = 0; i < 40; i++) {
      statements.add(change(someId(), i < 3));
    }
    database.execute(String.join(";", statements));
  }

  /**
   * Avoids id 0 in whole events with no schema. A key of only zeros could be Debezium's
   * placeholders, so the steps reject it.
   */
  private int someId() {
    return random.nextInt(IDS) + (format == TopicFormat.WHOLE_EVENTS && !schemas ? 1 : 0);
  }

  private String change(int id, boolean inSnapshot) {
    Map<String, Object> before = rows.get(id);
    if (before == null) {
      Map<String, Object> row = newRow(id);
      write(inSnapshot ? "r" : "c", null, row);
      return "INSERT INTO source VALUES " + sql(row);
    } else if (random.nextInt(5) == 0) {
      delete(before);
      return "DELETE FROM source WHERE id = " + id;
    }
    Map<String, Object> after = new LinkedHashMap<>(before);
    int otherId = someId();
    newRow(rows.containsKey(otherId) ? id : otherId)
        .forEach(
            (name, value) -> after.put(name, random.nextInt(3) == 0 ? value : after.get(name)));
    if (after.get("id").equals(id)) {
      write("u", before, after);
    } else {
      delete(before);
      write("c", null, after);
    }
    return "UPDATE source SET (id, code, status, qty, customer_id, tags) = "
        + sql(after)
        + " WHERE id = "
        + id;
  }

  /** There are few codes, so that a code often passes from one row to another. */
  private Map<String, Object> newRow(int id) {
    List<String> free =
        IntStream.range(0, IDS + 2).mapToObj(n -> "k" + n).collect(Collectors.toList());
    rows.values().forEach(row -> free.remove(row.get("code")));
    List<Integer> tags = new ArrayList<>(List.of(0, 1, 2, 3));
    Collections.shuffle(tags, random);
    Map<String, Object> row = new LinkedHashMap<>();
    row.put("id", id);
    row.put("code", free.get(random.nextInt(free.size())));
    row.put("status", List.of("open", "open", "closed", "").get(random.nextInt(4)));
    row.put("qty", random.nextInt(6) == 0 ? null : random.nextInt(5));
    row.put("customer_id", random.nextInt(8) == 0 ? null : random.nextInt(5));
    row.put("tags", random.nextInt(8) == 0 ? null : tags.subList(0, random.nextInt(4)));
    return row;
  }

  private void write(String op, Map<String, Object> before, Map<String, Object> after) {
    rows.put((Integer) after.get("id"), after);
    add(
        after,
        format == TopicFormat.UPSERTS
            ? row(after)
            : event(op, format == TopicFormat.WHOLE_EVENTS ? before : null, after));
  }

  private void delete(Map<String, Object> before) {
    rows.remove(before.get("id"));
    if (format == TopicFormat.WHOLE_EVENTS) {
      add(before, event("d", before, null));
    } else if (format == TopicFormat.PARTIAL_EVENTS) {
      Map<String, Object> placeholders = new LinkedHashMap<>(before);
      placeholders.replaceAll((name, value) -> null);
      placeholders.putAll(Map.of("id", before.get("id"), "code", "", "status", ""));
      add(before, event("d", placeholders, null));
    }
    add(before, null);
  }

  private void add(Map<String, Object> row, Object value) {
    Object id = row.get("id");
    entries.add(
        new ChangeRecord(
            schemas
                ? new SchemaAndValue(KEY, new Struct(KEY).put("id", id))
                : new SchemaAndValue(null, Map.of("id", asInJson(id))),
            new SchemaAndValue(value instanceof Struct struct ? struct.schema() : null, value)));
  }

  private Object event(String op, Map<String, Object> before, Map<String, Object> after) {
    Map<String, Object> event = new HashMap<>(Map.of("op", op));
    event.put("before", row(before));
    event.put("after", row(after));
    return schemas ? struct(ENVELOPE, event) : event;
  }

  private Object row(Map<String, Object> row) {
    if (row == null || schemas) {
      return row == null ? null : struct(ROW, row);
    }
    Map<String, Object> map = new LinkedHashMap<>(row);
    map.replaceAll((name, value) -> asInJson(value));
    return map;
  }

  private static Struct struct(Schema schema, Map<String, Object> fields) {
    Struct struct = new Struct(schema);
    fields.forEach(struct::put);
    return struct;
  }

  private static Object asInJson(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(RandomChanges::asInJson).toList();
    }
    return value instanceof Integer number ? (Object) number.longValue() : value;
  }

  private static String sql(Map<String, Object> row) {
    return row.values().stream()
        .map(
            value ->
                value instanceof List
                    ? "ARRAY" + value + "::int[]"
                    : value instanceof String ? "'" + value + "'" : String.valueOf(value))
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
