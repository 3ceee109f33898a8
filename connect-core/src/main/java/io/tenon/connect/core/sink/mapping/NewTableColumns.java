package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.geometry.GeometryValues;
import io.tenon.connect.core.record.KafkaEnvelope;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.PackedValues;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.ColumnFilter;
import io.tenon.connect.core.sink.config.RowOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.MergeFunction;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.MySqlIntegers;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The columns that {@code auto.create} makes for a record: those of its key first, and then those
 * of its value.
 */
final class NewTableColumns {
  private final SinkOptions options;
  private final Map<String, NewColumn> columns = new LinkedHashMap<>();
  private final List<String> key = new ArrayList<>();

  private record SampleField(String name, @Nullable Schema schema, @Nullable Object value) {}

  NewTableColumns(SinkOptions options, BufferedRecord record, RecordSchema row) {
    this.options = options;
    TableKeys.checkForNewTable(options);
    PackedValues.Reader values = record.values();
    List<SampleField> keyFields = samples(record.key, values);
    List<SampleField> fields = samples(row, values);
    ColumnFilter.Fields filter =
        options.columns().on(record.route.source().topic(), record.route.topic());
    for (SampleField field : keyOf(keyFields, fields)) {
      filter.requireKeyColumn(field.name);
      // A key is joined to other tables' keys, so a whole number with no schema gets an integer
      // column.
      boolean whole = !RecordSchema.isTyped(field.schema) && isWhole(field.value);
      NewColumn column =
          column(field.name, whole ? Schema.INT64_SCHEMA : field.schema, field.value, false);
      add(column.required().withoutDefault());
      key.add(field.name);
    }
    for (SampleField field : fields) {
      boolean typeless = !RecordSchema.isTyped(field.schema) && field.value == null;
      if (filter.writes(field.name) && !(typeless && options.autoEvolve())) {
        add(column(field.name, field.schema, field.value, false));
      }
    }
    addStamped(record);
  }

  /** Adds the columns that the sink fills itself: the version, and each count. */
  private void addStamped(BufferedRecord record) {
    RowOptions rows = options.rows();
    Map<String, SchemaAndValue> stamped = new LinkedHashMap<>();
    if (record.version() != null && !options.versionField().isEmpty()) {
      stamped.put(options.store().versionColumn(), record.version());
    }
    rows.functions()
        .forEach(
            (name, function) -> {
              if (function == MergeFunction.COUNT && !name.equals(RowOptions.OTHERS)) {
                stamped.put(name, new SchemaAndValue(null, 1L));
              }
            });
    stamped.forEach(
        (name, sample) -> {
          String existing =
              columns.keySet().stream().filter(name::equalsIgnoreCase).findAny().orElse(null);
          // As text, 10 would be lower than 9.
          if (existing == null || requireNonNull(columns.get(existing)).type() == SqlType.TEXT) {
            add(
                column(
                    requireNonNullElse(existing, name),
                    orderedSchema(sample),
                    sample.value(),
                    true));
          }
        });
  }

  private static @Nullable Schema orderedSchema(SchemaAndValue sample) {
    String text =
        ConnectType.logicalOf(sample.schema()) == null
            ? String.valueOf(sample.value()).strip()
            : "";
    if (text.matches("\\d{4}-\\d\\d-\\d\\d.*")) {
      return SchemaBuilder.string().name(ConnectType.ZONED_TIMESTAMP.schemaName()).build();
    }
    return text.matches("-?\\d{1,18}") ? Schema.INT64_SCHEMA : sample.schema();
  }

  /** A column for a field. A column that is added to an existing table must allow null. */
  static NewColumn column(
      String name, @Nullable Schema schema, @Nullable Object sample, boolean added) {
    if (DebeziumJson.of(schema) != null && GeometryValues.isDebeziums(sample)) {
      ConnectType type = Rows.get(sample, "x") == null ? ConnectType.GEOMETRY : ConnectType.POINT;
      Schema implied = SchemaBuilder.struct().name(type.schemaName()).optional().build();
      return new NewColumn(name, type.sqlType(), false, true, implied, true);
    } else if (schema == null || !RecordSchema.isTyped(schema)) {
      SqlType type = typeOfSample(name, DebeziumJson.of(schema), sample);
      return new NewColumn(name, type, false, true, null, Rows.isRow(sample));
    }
    return typed(name, MySqlIntegers.unwrapped(schema), sample, added);
  }

  private static NewColumn typed(
      String name, Schema schema, @Nullable Object sample, boolean added) {
    boolean nullable = added || schema.isOptional() || schema.defaultValue() != null;
    boolean array =
        schema.type() == Schema.Type.ARRAY
            && ConnectType.of(schema.valueSchema()).sqlType() != SqlType.JSON;
    return new NewColumn(
        name,
        ConnectType.of(array ? schema.valueSchema() : schema).sqlType(),
        array,
        nullable,
        schema,
        Rows.isRow(sample));
  }

  private static SqlType typeOfSample(
      String name, @Nullable DebeziumJson debezium, @Nullable Object sample) {
    try {
      return debezium == null ? SqlType.ofSample(sample) : debezium.typeOfSample(sample);
    } catch (BadRecordException e) {
      throw e.at("field " + Names.quote(name));
    }
  }

  /** Some producers write every number with a point, as in 12.0. */
  private static boolean isWhole(@Nullable Object number) {
    return Numbers.isWhole(number)
        || (number instanceof Double real && real == Math.rint(real) && Math.abs(real) < 1L << 53);
  }

  List<NewColumn> columns() {
    return List.copyOf(columns.values());
  }

  List<String> key() {
    return key;
  }

  private void add(NewColumn column) {
    if (key.stream().noneMatch(column.name()::equalsIgnoreCase)) {
      columns.put(column.name(), column);
    }
  }

  private List<SampleField> keyOf(List<SampleField> keyFields, List<SampleField> valueFields) {
    return switch (options.keyMode()) {
      case NONE -> List.of();
      case RECORD_VALUE -> pick(valueFields, "value");
      case RECORD_KEY -> pick(keyFields, "key");
      case KAFKA ->
          IntStream.range(0, 3)
              .mapToObj(
                  i ->
                      new SampleField(
                          options.keyFields().get(i),
                          RecordSchema.COORDINATES.schemas.get(i),
                          null))
              .toList();
    };
  }

  private List<SampleField> pick(List<SampleField> fields, String part) {
    List<String> names = fields.stream().map(SampleField::name).toList();
    List<SampleField> picked = new ArrayList<>();
    for (String name : options.keyFields().isEmpty() ? names : options.keyFields()) {
      int index = Names.indexOf(name, names, BadRecordException::new);
      if (index < 0 || fields.get(index).value == null) {
        throw new BadRecordException(
            "the record's "
                + part
                + " has nothing for the key column "
                + Names.quote(name)
                + "; check pk.fields");
      }
      picked.add(fields.get(index));
    }
    if (picked.isEmpty()) {
      throw new BadRecordException(
          "the record's "
              + part
              + " has no fields to make a key of"
              + (options.upserts() ? ", and upserts need a key; check pk.mode" : ""));
    }
    return picked;
  }

  /** A map's order means nothing, so its fields are sorted. */
  private List<SampleField> samples(RecordSchema schema, PackedValues.Reader values) {
    List<String> names = schema.isSingleValue() ? options.keyFields() : schema.names;
    if (names.size() != schema.schemas.size()) {
      throw new MisconfigurationException(
          "the record's key is a single value; name its column, and no other, in pk.fields");
    }
    List<SampleField> samples = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      samples.add(new SampleField(names.get(i), schema.schemas.get(i), values.next()));
    }
    if (schema.hasEnvelopeNames()
        && KafkaEnvelope.isSchema(samples.get(names.indexOf(KafkaEnvelope.SCHEMA)).value)) {
      throw KafkaEnvelope.notUnwrapped();
    } else if (schema.schemas.stream().noneMatch(RecordSchema::isTyped)) {
      samples.sort(Comparator.comparing(SampleField::name));
    }
    return samples;
  }
}
