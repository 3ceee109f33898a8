package io.tenon.connect.sql.topic;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.format.MessageFormat.Trait;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicFormat;
import io.tenon.connect.sql.logical.TopicProperties;
import io.tenon.connect.sql.script.WithProperty;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what a WITH clause says of formats, and checks that they can hold their columns. */
public final class FormatClause {
  private static final String KEY = "KEY";
  private static final String VALUE = "VALUE";
  private static final String WRAP = "WRAP_SINGLE_VALUE";
  private static final String AVRO_NAME = "VALUE_AVRO_SCHEMA_FULL_NAME";

  /** The names of all the properties that concern formats. */
  public static final List<String> PROPERTIES =
      Stream.concat(
              Stream.of("FORMAT", "KEY_FORMAT", "VALUE_FORMAT", WRAP, AVRO_NAME),
              MessageFormat.PROPERTIES.stream()
                  .flatMap(name -> Stream.of(KEY + "_" + name, VALUE + "_" + name)))
          .toList();

  /** The types of a format that holds no rows, which are those of Kafka's own serializers. */
  private static final Set<TypeKind> SINGLE_TYPES =
      Set.of(TypeKind.INT, TypeKind.BIGINT, TypeKind.DOUBLE, TypeKind.STRING, TypeKind.BYTES);

  private final WithClause with;

  public FormatClause(WithClause with) {
    this.with = with;
  }

  /** Throws {@code SemanticException} unless the topic's formats can hold these columns. */
  public void check(TopicProperties topic, List<TopicColumn> keys, List<TopicColumn> values) {
    check("KEY_FORMAT", topic.keyFormat(), keys);
    check("VALUE_FORMAT", topic.valueFormat(), values);
    if (with.get(WRAP) != null && values.size() != 1) {
      throw with.locationOf(WRAP)
          .semanticError("it is for a value of one column, and this has " + values.size());
    }
  }

  TopicFormat key(@Nullable TopicProperties inherited, boolean hasKey) {
    TopicFormat former =
        inherited == null || (hasKey && inherited.keyFormat() == MessageFormat.NONE)
            ? new TopicFormat(MessageFormat.KAFKA, new TreeMap<>())
            : inherited.key();
    return withProperties(KEY, requireNonNullElse(stated("KEY_FORMAT"), former.format()), former);
  }

  TopicFormat value(@Nullable TopicProperties inherited) {
    MessageFormat stated = stated("VALUE_FORMAT");
    if (stated == MessageFormat.NONE) {
      throw with.locationOf("VALUE_FORMAT").semanticError("NONE is a format of keys only");
    } else if (inherited != null) {
      return withProperties(
          VALUE, requireNonNullElse(stated, inherited.valueFormat()), inherited.value());
    } else if (stated == null) {
      throw with.locationOf("VALUE_FORMAT")
          .semanticError("it needs a format, as in WITH (KAFKA_TOPIC='name', VALUE_FORMAT='JSON')");
    }
    return withProperties(VALUE, stated, null);
  }

  /** Returns whether a value of one column is a row. */
  boolean wrapsValue(MessageFormat format) {
    Boolean wraps =
        with.parse(WRAP, "true or false", text -> (Boolean) Scalars.BOOLEAN.from(null).apply(text));
    if (wraps != null && !format.has(wraps ? Trait.WRAPPED : Trait.BARE)) {
      throw with.locationOf(WRAP)
          .semanticError(
              "the " + format + " format is " + (wraps ? "never" : "always") + " wrapped");
    }
    return requireNonNullElse(wraps, format.holdsRows());
  }

  private TopicFormat withProperties(
      String side, MessageFormat format, @Nullable TopicFormat former) {
    SortedMap<String, String> properties =
        former != null && former.format() == format ? former.encoding() : new TreeMap<>();
    for (String property : MessageFormat.PROPERTIES) {
      String name = side + "_" + property;
      WithProperty given =
          with.get(name) == null && name.equals("VALUE_SCHEMA_FULL_NAME")
              ? with.get(AVRO_NAME)
              : with.get(name);
      if (given != null) {
        // A delimiter may be white space.
        String value = given.value().isBlank() ? given.value() : given.value().strip();
        requireValid(given, format, property, value);
        properties.put(property, value);
      }
    }
    return new TopicFormat(format, properties);
  }

  private static void requireValid(
      WithProperty given, MessageFormat format, String property, String value) {
    Map<String, String> options;
    try {
      options = format.options(property, value);
    } catch (IllegalArgumentException e) {
      throw given.location().semanticError(String.valueOf(e.getMessage()));
    }
    if (options.isEmpty()) {
      throw given.location().semanticError("the " + format + " format has no such property");
    }
  }

  private @Nullable MessageFormat stated(String name) {
    if (with.get(name) != null && with.get("FORMAT") != null) {
      throw with.locationOf(name)
          .semanticError(
              "FORMAT sets both formats; give either it, or KEY_FORMAT and VALUE_FORMAT");
    }
    return with.parse(
        with.get(name) == null ? "FORMAT" : name,
        MessageFormat.names(format -> format != MessageFormat.NONE) + ", or NONE for a key",
        text -> MessageFormat.valueOf(text.toUpperCase(Locale.ROOT)));
  }

  private void check(String property, MessageFormat format, List<TopicColumn> columns) {
    String problem = columns.isEmpty() ? null : problemOf(format, columns);
    if (problem != null) {
      throw with.locationOf(property)
          .semanticError(
              "the "
                  + format
                  + " format "
                  + problem
                  + "; set "
                  + property
                  + "='JSON', for example");
    }
  }

  private static @Nullable String problemOf(MessageFormat format, List<TopicColumn> columns) {
    if (format == MessageFormat.NONE) {
      return "holds no column, and the key has " + columns.get(0).name();
    } else if (columns.size() > 1 && !format.holdsRows()) {
      return "holds one column, and here are " + columns.stream().map(TopicColumn::name).toList();
    }
    for (TopicColumn column : columns) {
      DataType type = DataType.of(column.type());
      boolean fits =
          format.holdsRows()
              ? format.has(Trait.NESTED) || !type.kind().isNested()
              : SINGLE_TYPES.contains(type.kind());
      if (!fits) {
        return "cannot hold " + column.name() + ", which is " + type.withArticle();
      }
    }
    return null;
  }
}
