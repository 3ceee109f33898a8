package io.tenon.connect.core.record;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A path to a part of a record: {@code a.b} in the value, {@code key}, {@code key.a} or {@code
 * header.name}. Backticks quote a name. Not thread-safe, because it caches the fields of each
 * schema.
 */
public final class FieldPath {
  private final String text;
  private final Root root;
  private final List<String> names;
  private final List<SchemaPlans<Field>> fields;

  private enum Root {
    VALUE,
    KEY,
    HEADER
  }

  private FieldPath(String text, Root root, List<String> names) {
    this.text = text;
    this.root = root;
    this.names = names;
    this.fields =
        names.stream().map(name -> new SchemaPlans<>(schema -> field(schema, name))).toList();
  }

  /** Throws {@link IllegalArgumentException} if the text is not a path. */
  public static FieldPath parse(String text) {
    List<String> parts = QuotedText.split(text, '.');
    List<String> names = parts.stream().map(QuotedText::unquote).toList();
    List<String> rest = names.subList(1, names.size());
    if (parts.get(0).equalsIgnoreCase("key")) {
      return new FieldPath(text, Root.KEY, rest);
    } else if (parts.get(0).equalsIgnoreCase("header") && !rest.isEmpty()) {
      return new FieldPath(text, Root.HEADER, List.of(String.join(".", rest)));
    }
    return new FieldPath(text, Root.VALUE, names);
  }

  /**
   * Returns whether the path starts in the value, and the row is a map with no entry for that
   * field, not even a null.
   */
  public boolean isAbsentFrom(Object row) {
    return root == Root.VALUE && row instanceof Map && !Rows.hasAll(row, names.subList(0, 1));
  }

  public boolean isHeader() {
    return root == Root.HEADER;
  }

  /**
   * Returns the value at this path. A name that a map lacks gives null. A name that a Struct's
   * schema lacks is a misconfiguration.
   *
   * @param row the record's value, or the row inside the value if that is a change event
   */
  public SchemaAndValue read(ConnectRecord<?> record, Object row) {
    if (root == Root.HEADER) {
      Header header = header(record.headers(), names.get(0));
      return header == null
          ? SchemaAndValue.NULL
          : new SchemaAndValue(header.schema(), header.value());
    }
    Object value = root == Root.KEY ? record.key() : row;
    Schema schema = root == Root.KEY ? record.keySchema() : null;
    for (int i = 0; i < names.size() && value != null; i++) {
      if (value instanceof Struct struct) {
        Field field = fields.get(i).get(struct.schema());
        value = Rows.get(struct, field);
        schema = field.schema();
      } else if (value instanceof Map<?, ?> map) {
        value = Rows.entry(map, names.get(i));
        schema = Rows.memberSchema(schema);
      } else {
        throw new BadRecordException(
            text + " leads into a value with no fields; check the path and the converter");
      }
    }
    return new SchemaAndValue(schema, value);
  }

  /**
   * Returns the last header with this name, or failing that the last whose name differs only in
   * letter case.
   */
  public static @Nullable Header header(Headers headers, String name) {
    Header found = headers.lastWithName(name);
    if (found == null) {
      for (Header header : headers) {
        found = header.key().equalsIgnoreCase(name) ? header : found;
      }
    }
    return found;
  }

  private Field field(Schema schema, String name) {
    List<String> candidates = schema.fields().stream().map(Field::name).toList();
    int index = Names.indexOf(name, candidates, MisconfigurationException::new);
    if (index < 0) {
      throw new MisconfigurationException(
          "the path " + text + " finds no field " + Names.quote(name) + " among " + candidates);
    }
    return schema.fields().get(index);
  }

  @Override
  public String toString() {
    return text;
  }
}
