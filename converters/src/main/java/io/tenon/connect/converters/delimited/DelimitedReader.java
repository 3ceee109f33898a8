package io.tenon.connect.converters.delimited;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.WireValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads a line into the declared columns, by position. */
public final class DelimitedReader {
  static final String BYTE_ORDER_MARK = "\uFEFF";

  private static final CsvFactory CSV =
      CsvFactory.builder().enable(CsvParser.Feature.EMPTY_UNQUOTED_STRING_AS_NULL).build();

  private final Schema content;
  private final boolean isRow;
  private final CsvSchema dialect;
  private final boolean ignoresExtraFields;
  private final List<PositionalColumn> columns;

  /**
   * How one field is read.
   *
   * @param holdsEmpty whether the type has an empty value. Producers that quote every field write a
   *     missing number as a pair of quotes, so that is null in any other type.
   */
  private record PositionalColumn(Field field, Coercion coercion, boolean holdsEmpty) {
    static PositionalColumn of(Field field, ScalarTypes scalars) {
      ConnectType type = ConnectType.of(field.schema());
      ScalarTypes own = field.name().isEmpty() ? scalars : scalars.forField(field.name());
      return new PositionalColumn(
          field,
          own.of(field.schema()).from(null),
          type == ConnectType.STRING || type == ConnectType.BYTES);
    }

    @Nullable Object read(@Nullable String text) {
      try {
        return text == null || (text.isEmpty() && !holdsEmpty) ? null : coercion.apply(text);
      } catch (BadRecordException e) {
        throw DelimitedColumns.in(field, e);
      }
    }
  }

  public DelimitedReader(
      Schema content, char delimiter, ScalarTypes scalars, boolean ignoresExtraFields) {
    this.content = content;
    this.ignoresExtraFields = ignoresExtraFields;
    isRow = DelimitedColumns.isRow(content);
    dialect = CsvSchema.emptySchema().withColumnSeparator(delimiter);
    columns =
        DelimitedColumns.of(content).stream()
            .map(each -> PositionalColumn.of(each, scalars))
            .toList();
  }

  public SchemaAndValue read(byte[] message) {
    @Nullable String[] fields = new String[columns.size()];
    String line = line(message);
    int count = line.isEmpty() ? 1 : split(line, fields);
    if (count < fields.length || (count > fields.length && !ignoresExtraFields)) {
      throw new BadRecordException(
          ("the line has " + count + (count == 1 ? " field" : " fields"))
              + (", and schema has " + fields.length + "; check schema and delimiter")
              + (count > fields.length ? ", or set unknown.fields=ignore" : ""));
    }
    if (!isRow) {
      return new SchemaAndValue(content, columns.get(0).read(fields[0]));
    }
    Struct row = new Struct(content);
    for (int i = 0; i < fields.length; i++) {
      PositionalColumn column = columns.get(i);
      row.put(column.field, column.read(fields[i]));
    }
    return new SchemaAndValue(content, row);
  }

  /** Returns the message's text without a byte order mark before it or line ends after it. */
  private static String line(byte[] message) {
    int end = message.length;
    while (end > 0 && (message[end - 1] == '\n' || message[end - 1] == '\r')) {
      end--;
    }
    String text = WireValues.text(message, 0, end);
    return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
  }

  /** Stores as many fields as there is room for, and returns how many the line has. */
  private int split(String line, @Nullable String[] fields) {
    try (CsvParser in = CSV.createParser(line)) {
      in.setSchema(dialect);
      in.nextToken();
      int count = 0;
      for (JsonToken token = in.nextToken();
          token != null && token.isScalarValue();
          token = in.nextToken()) {
        if (count < fields.length && token != JsonToken.VALUE_NULL) {
          fields[count] = in.getText();
        }
        count++;
      }
      if (in.nextToken() != null) {
        throw new BadRecordException(
            "the message has several lines; send one row in each message, and quote a field that"
                + " has a line end");
      }
      return count;
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the record, which may hold secrets.
      throw new BadRecordException(
          "a quoted field is not closed, or has text after its closing quote; a quote inside it"
              + " must be doubled");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
