package io.tenon.connect.transforms.upsert;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Schemaless;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Reads Canal's flat message, which has the rows of one statement in {@code data} and every value
 * as text.
 */
final class CanalEvents {
  private static final Pattern BINARY = Pattern.compile("(tiny|medium|long)?blob|(var)?binary");
  private static final Pattern EXACT =
      Pattern.compile("(tiny|small|medium|big)?int(eger)?|bit|year|decimal|numeric");
  private static final Pattern LABELLED = Pattern.compile("(?i)(enum|set)\\b");
  private static final Coercion REAL = Numbers.FLOAT64.from(null);

  private final Cache<String, Coercion> readers = Caches.bounded(1024);

  static boolean recognises(Object value) {
    return Rows.get(value, "type") instanceof String
        && (Rows.get(value, "isDdl") != null || Rows.get(value, "data") instanceof List);
  }

  ChangeEvent read(Object value) {
    String type = String.valueOf(Rows.get(value, "type")).toUpperCase(Locale.ROOT);
    Operation operation =
        switch (type) {
          case "INSERT" -> Operation.CREATE;
          case "UPDATE" -> Operation.UPDATE;
          case "DELETE" -> Operation.DELETE;
          case "INIT" -> Operation.READ;
          case "TRUNCATE", "ERASE" -> Operation.TRUNCATE;
          default -> Operation.MESSAGE;
        };
    List<?> rows = Rows.get(value, "data") instanceof List<?> list ? list : List.of();
    if (operation == Operation.MESSAGE && !rows.isEmpty()) {
      throw new BadRecordException("Canal has no event with rows of the type " + Names.quote(type));
    } else if (!operation.isRowChange()) {
      return ChangeEvent.rowless(operation, type);
    }
    List<?> olds = Rows.get(value, "old") instanceof List<?> list ? list : List.of();
    if (!olds.isEmpty() && olds.size() != rows.size()) {
      throw new BadRecordException(
          "\"old\" and \"data\" differ in length, so a changed key cannot be told");
    }
    Object types = Rows.get(value, "mysqlType");
    List<RowChange> changes = new ArrayList<>();
    for (int i = 0; i < Math.max(1, rows.size()); i++) {
      Object row = ChangeEvent.requireRow(rows.isEmpty() ? null : rows.get(i), type);
      Object old = olds.isEmpty() ? null : olds.get(i);
      changes.add(
          ChangeEvent.change(operation, typed(row, types), old == null ? null : typed(old, types)));
    }
    // Canal sends no position in the log, only the time at which the statement ran.
    Number time = Rows.get(value, "es") instanceof Number millis ? millis : null;
    return new ChangeEvent(
        operation,
        type,
        changes,
        ChangeEvent.names(Rows.get(value, "pkNames")),
        value,
        time,
        false);
  }

  private Object typed(Object row, @Nullable Object types) {
    if (row instanceof Struct struct) {
      return withLabels(struct, types);
    } else if (!Rows.isRow(row)) {
      return row;
    }
    Map<Object, @Nullable Object> typed = new LinkedHashMap<>();
    ((Map<?, ?>) row)
        .forEach(
            (name, value) ->
                typed.put(
                    name,
                    value instanceof String text
                            && Rows.get(types, String.valueOf(name)) instanceof String type
                        ? read(String.valueOf(name), type, text)
                        : value));
    return typed;
  }

  /**
   * Replaces the numbers of enum and set labels with the labels. A Struct's schema already gives
   * the other values their types.
   */
  private Struct withLabels(Struct row, @Nullable Object types) {
    Struct labelled = row;
    for (Field field : row.schema().fields()) {
      if (Rows.get(row, field) instanceof String text
          && Rows.find(types, field.name()).value() instanceof String type
          && LABELLED.matcher(type).lookingAt()) {
        labelled =
            new StructShape(row.schema())
                .startingWith(labelled)
                .put(field, read(field.name(), type, text));
      }
    }
    return labelled;
  }

  private Object read(String column, String mysqlType, String text) {
    try {
      return readers.get(mysqlType, CanalEvents::reader).apply(text);
    } catch (BadRecordException e) {
      throw e.at("column " + Names.quote(column));
    }
  }

  /**
   * Returns the parser of a MySQL type's text. Canal sends binary data as one character for each
   * byte.
   */
  private static Coercion reader(String mysqlType) {
    String name = mysqlType.toLowerCase(Locale.ROOT).split("[( ]", 2)[0];
    if (BINARY.matcher(name).matches()) {
      return text -> ((String) text).getBytes(StandardCharsets.ISO_8859_1);
    } else if (EXACT.matcher(name).matches()) {
      return text -> Schemaless.number(Numbers.toDecimal(text));
    }
    return switch (name) {
      case "float", "double" -> REAL;
      case "enum" -> CanalLabels.ofEnum(mysqlType);
      case "set" -> CanalLabels.ofSet(mysqlType);
      default -> text -> text;
    };
  }
}
