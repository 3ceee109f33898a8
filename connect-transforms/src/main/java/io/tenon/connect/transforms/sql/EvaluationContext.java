package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.RowFormat;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** One record as expressions see it, and what they may still spend on it. */
public final class EvaluationContext {
  /** The characters, bytes and elements that expressions may make of one record. */
  private static final long MAX_SIZE = 32_000_000;

  /** A step reads one character or element, or tries one state of a pattern. */
  private static final long MAX_STEPS = 500_000_000;

  final ConnectRecord<?> record;
  final SchemaAndValue key;
  final @Nullable Schema rowSchema;
  final @Nullable Object row;

  /** Which element each EXPLODE gives now, counted from 0. */
  int element;

  private @Nullable Boolean fromDebezium;
  private boolean inChangeEvent;
  private long size;
  private long steps;

  /** The row is the record's value, or what that holds; it is null in a delete. */
  public EvaluationContext(ConnectRecord<?> record, SchemaAndValue key, SchemaAndValue row) {
    this.record = record;
    this.key = key;
    this.row = row.value();
    rowSchema = this.row instanceof Struct struct ? struct.schema() : row.schema();
  }

  /**
   * States whether the row came from a change event, and returns this context. The record does not
   * show that if its value is still bytes or text.
   */
  public EvaluationContext inChangeEvent(boolean fromChangeEvent) {
    inChangeEvent = fromChangeEvent;
    return this;
  }

  /**
   * Returns whether the row is in a Debezium event, or is known to have been unwrapped from one.
   */
  boolean isFromDebezium() {
    if (fromDebezium == null) {
      fromDebezium =
          (inChangeEvent
                  || Envelope.kindOf(record.value()) != Envelope.Kind.PLAIN
                  || ChainContext.current().unwrapsEvents()
                  || ChainContext.isFromDebezium(record))
              && !RowFormat.isNotDebezium(record);
    }
    return fromDebezium;
  }

  /** Counts something of this size, before it is made if that can be told. */
  public void countSize(long units) {
    size += units;
    if (size > MAX_SIZE) {
      throw new BadRecordException(
          "the results for this record would pass " + MAX_SIZE + " characters, bytes and elements");
    }
  }

  /** Call this before work that does not end at once. */
  void countSteps(long count) {
    steps += count;
    if (steps > MAX_STEPS) {
      throw new BadRecordException(
          "the record would take more than " + MAX_STEPS + " steps to search");
    }
  }
}
