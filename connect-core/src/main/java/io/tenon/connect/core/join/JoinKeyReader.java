package io.tenon.connect.core.join;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.record.KafkaEnvelope;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.ValueType;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one part of a join key from records, and coerces it to the type of its column. */
final class JoinKeyReader {
  private static final Logger LOG = LoggerFactory.getLogger(JoinKeyReader.class);
  private static final int NULLS_BEFORE_WARNING = 100;

  private final FieldPath path;
  private final Coercion schemaless;
  private final Coercion schemalessInEvent;
  private final SchemaPlans<Coercion> bySchema;
  private int nullsUntilWarning = NULLS_BEFORE_WARNING;

  JoinKeyReader(FieldPath path, ValueType type) {
    this.path = path;
    this.schemaless = type.from(null);
    this.schemalessInEvent = type.from(DebeziumJson.UNKNOWN.schema());
    this.bySchema = new SchemaPlans<>(type::from);
  }

  @Nullable Object read(ConnectRecord<?> record, Object row) {
    SchemaAndValue found = path.read(record, row);
    Object value = found.value();
    if (value == null) {
      if (KafkaEnvelope.is(row)) {
        throw KafkaEnvelope.notUnwrapped();
      }
      // With no schema, a misspelt path cannot be told from a key that is absent.
      if (nullsUntilWarning > 0 && --nullsUntilWarning == 0) {
        LOG.warn(
            "The first {} records have nothing at the join key {}; check the option on",
            NULLS_BEFORE_WARNING,
            path);
      }
      return null;
    }
    nullsUntilWarning = 0;
    try {
      if (UnavailableValue.is(value)) {
        throw new BadRecordException(UnavailableValue.PROBLEM);
      }
      boolean inEvent =
          found.schema() == null && !path.isHeader() && Envelope.isChangeEvent(record.value());
      return inEvent ? schemalessInEvent.apply(value) : coerce(found.schema(), value);
    } catch (BadRecordException e) {
      throw e.at("join key " + path);
    }
  }

  /** A header that its converter left as bytes is read as text, unless the column takes bytes. */
  private Object coerce(@Nullable Schema schema, Object value) {
    try {
      return (schema == null ? schemaless : bySchema.get(schema)).apply(value);
    } catch (BadRecordException e) {
      if (path.isHeader() && value instanceof byte[]) {
        return schemaless.apply(Scalars.TEXT.from(null).apply(value));
      }
      throw e;
    }
  }
}
