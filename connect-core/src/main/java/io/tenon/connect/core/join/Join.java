package io.tenon.connect.core.join;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.value.Rows;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Joins records to a table, one at a time. Each task needs its own. */
public final class Join {
  private final JoinOptions options;
  private final LookupTable table;
  private final Retry retry;
  private final List<KeyPart> keyParts = new ArrayList<>();
  private @Nullable JoinOutput output;

  public Join(JoinOptions options, LookupTable table) {
    this.options = options;
    this.table = table;
    this.retry = new Retry(options.retry());
  }

  /**
   * The joined record, or null if it is filtered out. Only a fault of the record itself leaves here
   * as an exception that Connect may tolerate; any other is a {@link TaskFailure}.
   */
  public <R extends ConnectRecord<R>> @Nullable R apply(R record) {
    Object value = record.value();
    try {
      if (value == null) {
        return record;
      }
      return switch (Envelope.kindOf(value)) {
        case PLAIN -> join(record, value, false);
        case WRITE -> join(record, Envelope.after(value), true);
        case DELETE, OTHER -> record;
      };
    } catch (BadRecordException e) {
      throw e.at(Position.of(record));
    } catch (RuntimeException e) {
      throw new TaskFailure(Position.of(record), e);
    }
  }

  private <R extends ConnectRecord<R>> @Nullable R join(R record, Object row, boolean enveloped) {
    Rows.require(row);
    JoinOutput writer = output();
    @Nullable Object[] match = match(record, row);
    if (match == null && options.inner()) {
      return options.tombstonesFiltered() ? withValue(record, null) : null;
    }
    Object joined = writer.join(row, match);
    return withValue(record, enveloped ? writer.replaceAfter(record.value(), joined) : joined);
  }

  private @Nullable Object @Nullable [] match(ConnectRecord<?> record, Object row) {
    Object[] key = new Object[keyParts.size()];
    for (int i = 0; i < key.length; i++) {
      Object part = keyParts.get(i).read(record, row);
      if (part == null) {
        return null;
      }
      key[i] = part;
    }
    List<@Nullable Object[]> rows = retry.call(() -> table.find(key));
    if (rows.size() > 1) {
      throw new BadRecordException(
          "several rows of "
              + table.signature().table()
              + " match; join on columns that are unique");
    }
    return rows.isEmpty() ? null : rows.get(0);
  }

  private JoinOutput output() {
    if (output == null) {
      LookupTable.Signature signature = retry.call(table::signature);
      for (int i = 0; i < options.on().size(); i++) {
        keyParts.add(
            new KeyPart(FieldPath.parse(options.on().get(i).path()), signature.keyTypes().get(i)));
      }
      output = new JoinOutput(signature.columns(), options.into());
    }
    return output;
  }

  private static <R extends ConnectRecord<R>> R withValue(R record, @Nullable Object value) {
    return record.newRecord(
        record.topic(),
        record.kafkaPartition(),
        record.keySchema(),
        record.key(),
        value instanceof Struct struct ? struct.schema() : null,
        value,
        record.timestamp());
  }
}
