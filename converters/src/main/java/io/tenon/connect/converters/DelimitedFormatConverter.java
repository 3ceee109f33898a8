package io.tenon.connect.converters;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.RowAdapter;
import io.tenon.connect.converters.delimited.DelimitedColumns;
import io.tenon.connect.converters.delimited.DelimitedReader;
import io.tenon.connect.converters.delimited.DelimitedWriter;
import io.tenon.connect.converters.delimited.Delimiter;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.MisconfigurationException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** A row as one line of separated values, as ksqlDB's DELIMITED format. */
public final class DelimitedFormatConverter extends FormatConverter {
  private @Nullable RowAdapter rows;
  private @Nullable DelimitedReader reader;
  private @Nullable DelimitedWriter writer;

  public DelimitedFormatConverter() {
    super("delimited");
  }

  @Override
  void define(ConfigDef definition) {
    OptionGroup group = new OptionGroup(definition, "DELIMITED");
    DataOptions.define(
        group,
        "A type, or the columns in the order of a line's fields, in ksqlDB's notation. Reading"
            + " needs it. Without it, a Struct is written in the order of its own fields.",
        DelimitedColumns::check);
    Delimiter.define(group);
  }

  @Override
  void setUp(AbstractConfig config, boolean isKey) {
    DataOptions data = DataOptions.of(config, isKey, name -> name, NullHandling.KEEP);
    if (data.declared() != null) {
      try {
        DelimitedColumns.check(data.declared());
      } catch (IllegalArgumentException e) {
        throw new OptionException(DataOptions.SCHEMA, String.valueOf(e.getMessage()));
      }
    }
    char delimiter = Delimiter.of(config);
    rows = new RowAdapter(data);
    writer = new DelimitedWriter(delimiter);
    Schema content = rows.messageSchema();
    // An extra field may come from a delimiter that was not quoted, and then the fields after it
    // are in the wrong columns. So reading is as strict by default as writing is.
    boolean ignoresExtraFields = data.ignoresUnknown();
    reader =
        content == null
            ? null
            : new DelimitedReader(content, delimiter, data.reading().scalars(), ignoresExtraFields);
  }

  @Override
  public @Nullable Schema registeredSchema(String topic) {
    return null;
  }

  @Override
  SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message) {
    if (reader == null) {
      throw new MisconfigurationException(
          "a delimited message names no columns; set the converter's option schema");
    }
    return requireNonNull(rows).fromMessage(reader.read(message));
  }

  @Override
  byte @Nullable [] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, @Nullable Object value) {
    SchemaAndValue content =
        value == null ? SchemaAndValue.NULL : requireNonNull(rows).toMessage(schema, value);
    return content.value() == null
        ? null
        : requireNonNull(writer).write(content.schema(), content.value());
  }
}
