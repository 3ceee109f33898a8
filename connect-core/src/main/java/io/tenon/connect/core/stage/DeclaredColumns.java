package io.tenon.connect.core.stage;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.config.ConnectorConverter;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.format.KeyWindow;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.text.QuotedText;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The columns that the connector's options promise for every record, at one point of the chain.
 *
 * @param row a Struct schema of the value's columns whose types are declared
 * @param untyped the value's other columns, such as those that a lookup has added
 * @param key a Struct schema of the key's columns, which may have no fields. Null if they are
 *     unknown
 */
public record DeclaredColumns(Schema row, List<String> untyped, @Nullable Schema key) {
  private static final Schema NO_FIELDS = SchemaBuilder.struct().build();

  /**
   * Returns null unless the value is declared as a Struct. For a change event, the columns are
   * those of its row together with the envelope's own fields, because options may name either.
   */
  public static @Nullable DeclaredColumns of(@Nullable Schema value, @Nullable Schema key) {
    if (value == null || value.type() != Schema.Type.STRUCT) {
      return null;
    }
    if (!Envelope.isDeclaredBy(value)) {
      return new DeclaredColumns(value, List.of(), null).withKey(key);
    }
    Schema row = Envelope.declaredRowSchema(value);
    return row == null ? null : new DeclaredColumns(row, names(value), null).withKey(key);
  }

  /** Returns the columns that a sink connector's converters declare. */
  static @Nullable DeclaredColumns ofSink(Map<String, String> connector) {
    ConnectorConverter keys = ConnectorConverter.ofKeys(connector);
    Schema key = keys.givesNoFields() ? Schema.OPTIONAL_STRING_SCHEMA : parse(keys, true);
    return of(parse(ConnectorConverter.ofValues(connector), false), withWindow(key, keys));
  }

  /**
   * Returns these columns with another key. The key's columns are unknown if the schema is null or
   * is a map.
   */
  public DeclaredColumns withKey(@Nullable Schema schema) {
    if (schema == null || schema.type() == Schema.Type.MAP) {
      return new DeclaredColumns(row, untyped, null);
    }
    return new DeclaredColumns(
        row, untyped, schema.type() == Schema.Type.STRUCT ? schema : NO_FIELDS);
  }

  public DeclaredColumns adding(Collection<String> columns) {
    return new DeclaredColumns(
        row, Stream.concat(untyped.stream(), columns.stream()).toList(), key);
  }

  /** Returns these columns without the typed columns of the value. */
  public DeclaredColumns withoutRow() {
    return new DeclaredColumns(NO_FIELDS, untyped, key);
  }

  public List<String> valueNames() {
    return Stream.concat(names(row).stream(), untyped.stream()).distinct().toList();
  }

  public List<String> keyNames() {
    return key == null ? List.of() : names(key);
  }

  /** Returns whether the value or the key has the column, in any letter case. */
  public boolean has(String column) {
    return Stream.concat(valueNames().stream(), keyNames().stream())
        .anyMatch(column::equalsIgnoreCase);
  }

  /** Returns whether the column exists and its type is declared. */
  public boolean hasTyped(String column) {
    return has(column) && untyped.stream().noneMatch(column::equalsIgnoreCase);
  }

  /** Throws {@link OptionException} if a path such as {@code key.a} cannot lead to a field. */
  public void requirePath(String option, String path) {
    List<String> parts = QuotedText.split(path, '.');
    List<String> segments = parts.stream().map(QuotedText::unquote).toList();
    if (parts.get(0).equalsIgnoreCase("key")) {
      if (key != null && !keyNames().isEmpty()) {
        follow(option, key, segments.subList(1, segments.size()));
      }
    } else if (!parts.get(0).equalsIgnoreCase("header")) {
      if (!has(segments.get(0))) {
        throw absent(option, segments.get(0), valueNames());
      } else if (hasTyped(segments.get(0))
          && valueNames().stream().anyMatch(segments.get(0)::equalsIgnoreCase)) {
        follow(option, row, segments);
      }
    }
  }

  /** Returns the error for an option that names an undeclared column. */
  public static OptionException absent(String option, String column, List<String> declared) {
    return new OptionException(
        option,
        "by the declared schema, records have no column "
            + Names.quote(column)
            + " here, only "
            + declared
            + Spelling.suggestion(column, declared));
  }

  private static void follow(String option, Schema parent, List<String> segments) {
    if (!segments.isEmpty() && parent.type() == Schema.Type.STRUCT) {
      int index =
          Names.indexOf(
              segments.get(0), names(parent), clash -> new OptionException(option, clash));
      if (index < 0) {
        throw absent(option, segments.get(0), names(parent));
      }
      follow(option, parent.fields().get(index).schema(), segments.subList(1, segments.size()));
    }
  }

  private static List<String> names(Schema struct) {
    return struct.fields().stream().map(Field::name).toList();
  }

  private static @Nullable Schema withWindow(@Nullable Schema key, ConnectorConverter converter) {
    try {
      KeyWindow window = KeyWindow.of(converter.options(), true);
      return key == null || window == null ? key : window.addedTo(key);
    } catch (OptionException | BadRecordException reportedByTheConverter) {
      return null;
    }
  }

  private static @Nullable Schema parse(ConnectorConverter converter, boolean isKey) {
    try {
      String text = converter.declaration();
      return text.isEmpty() ? null : TypeNotation.parse(text, isKey).schema();
    } catch (IllegalArgumentException reportedByTheConverter) {
      return null;
    }
  }
}
