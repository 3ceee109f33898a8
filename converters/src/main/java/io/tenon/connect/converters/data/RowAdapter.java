package io.tenon.connect.converters.data;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.notation.Declaration;
import io.tenon.connect.core.notation.FineTimeSchemas;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Rows;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Adapts values between Connect and a format. It applies the option {@code schema}, and wraps or
 * unwraps a row of one field.
 */
public final class RowAdapter {
  private final boolean wraps;
  private final @Nullable Declared declared;
  private final @Nullable FineTimes fineTimes;

  /**
   * With a registry, projects a row that has fine times back to Connect's types. A registry would
   * refuse the second schema and so fail the task, where only one record is at fault.
   */
  private final @Nullable SchemaPlans<Optional<SchemaProjector>> toMillis;

  /**
   * The projectors for a declared schema.
   *
   * @param column the only column, or null unless there is exactly one
   * @param read projects to the content of a message
   * @param write projects to the declared row or bare type
   * @param writeColumn projects to the only column
   */
  private record Declared(
      @Nullable Field column,
      SchemaProjector read,
      SchemaProjector write,
      @Nullable SchemaProjector writeColumn) {}

  public RowAdapter(DataOptions options) {
    wraps = options.wraps();
    fineTimes = options.fineTimes();
    toMillis =
        options.hasRegistry() ? new SchemaPlans<>(schema -> toMillis(schema, options)) : null;
    Declaration declaration = options.declared();
    if (declaration == null) {
      declared = null;
      return;
    }
    Field column = declaration.columns().size() == 1 ? declaration.columns().get(0) : null;
    declared =
        new Declared(
            column,
            new SchemaProjector(
                column == null || wraps ? declaration.schema() : column.schema(),
                options.reading()),
            new SchemaProjector(declaration.schema(), options.writing()),
            column == null ? null : new SchemaProjector(column.schema(), options.writing()));
  }

  /** Returns the schema of a message's content, or null if no schema is declared. */
  public @Nullable Schema messageSchema() {
    return declared == null ? null : declared.read.target();
  }

  /** Converts the content of a message to the value that Connect receives. */
  @SuppressWarnings("ReferenceEquality") // A format returns the very schema that it read by.
  public SchemaAndValue fromMessage(SchemaAndValue content) {
    if (declared == null) {
      return content;
    }
    Object value = content.value();
    if (value != null && content.schema() != declared.read.target()) {
      value = declared.read.apply(content.schema(), value);
    }
    Schema schema = declared.write.target();
    if (declared.column != null && !wraps) {
      value = new Struct(schema).put(declared.column, value);
    }
    if (value == null) {
      return SchemaAndValue.NULL;
    }
    return fineTimes == null ? new SchemaAndValue(schema, value) : fineTimes.finish(value);
  }

  /** Converts a Connect value to the content of a message. A null result means a tombstone. */
  public SchemaAndValue toMessage(@Nullable Schema given, Object value) {
    Schema schema = given == null && value instanceof Struct struct ? struct.schema() : given;
    if (declared == null) {
      return undeclared(schema, value);
    }
    Schema row = declared.write.target();
    Object projected =
        declared.column == null
                || declared.writeColumn == null
                || isWholeRow(value, declared.column)
            ? declared.write.forWriting(schema, value)
            : new Struct(row).put(declared.column, declared.writeColumn.apply(schema, value));
    return wraps || declared.column == null || projected == null
        ? new SchemaAndValue(row, projected)
        : new SchemaAndValue(declared.column.schema(), ((Struct) projected).get(declared.column));
  }

  private SchemaAndValue undeclared(@Nullable Schema given, Object row) {
    SchemaProjector millis =
        toMillis == null || given == null ? null : toMillis.get(given).orElse(null);
    Schema schema = millis == null ? given : millis.target();
    Object value = millis == null ? row : requireNonNull(millis.apply(given, row));
    return wraps ? new SchemaAndValue(schema, value) : unwrap(schema, value);
  }

  @SuppressWarnings("ReferenceEquality") // The same schema comes back if it has no fine time.
  private static Optional<SchemaProjector> toMillis(Schema schema, DataOptions options) {
    Schema millis = FineTimeSchemas.inMillis(schema);
    return millis == schema
        ? Optional.empty()
        : Optional.of(new SchemaProjector(millis, options.writing()));
  }

  /**
   * Returns whether the value is the whole row. If an unwrapped column is a Struct or a map, the
   * value may instead be just that column.
   */
  private boolean isWholeRow(Object value, Field column) {
    if (!Rows.isRow(value) || wraps || column.schema().type().isPrimitive()) {
      return Rows.isRow(value);
    }
    Collection<?> names =
        value instanceof Struct struct
            ? StructFields.names(struct.schema())
            : ((Map<?, ?>) value).keySet();
    return names.stream().anyMatch(name -> column.name().equalsIgnoreCase(String.valueOf(name)));
  }

  /**
   * Returns the field of a row that has exactly one field. Any other value is returned unchanged.
   */
  public static SchemaAndValue unwrap(@Nullable Schema schema, Object value) {
    if (value instanceof Struct struct && struct.schema().fields().size() == 1) {
      Field field = struct.schema().fields().get(0);
      return new SchemaAndValue(
          field.schema(),
          field.schema().isOptional() ? Rows.get(struct, field) : struct.get(field));
    } else if (schema == null && value instanceof Map<?, ?> map && map.size() == 1) {
      return new SchemaAndValue(null, map.values().iterator().next());
    }
    return new SchemaAndValue(schema, value);
  }
}
