package io.tenon.connect.sql.state;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.codec.ValueCodec;
import io.tenon.connect.sql.logical.RowField;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes some columns of a row as bytes, and reads them back into a row. Not thread-safe. */
public final class RowCodec {
  private final int[] columns;
  private final ValueCodec[] codecs;
  private final boolean isKey;
  private final BinaryOutput out = new BinaryOutput();

  private RowCodec(List<RowField> fields, int[] columns, boolean isKey) {
    this.columns = columns;
    this.isKey = isKey;
    codecs =
        IntStream.of(columns)
            .mapToObj(i -> fields.get(i).type())
            .map(type -> isKey ? ValueCodec.canonical(type) : ValueCodec.exact(type))
            .toArray(ValueCodec[]::new);
  }

  /** Returns a codec whose bytes are the keys of a store. Equal values get the same bytes. */
  public static RowCodec ofKey(List<RowField> fields, int[] columns) {
    return new RowCodec(fields, columns, true);
  }

  public static RowCodec ofValue(List<RowField> fields, int[] columns) {
    return new RowCodec(fields, columns, false);
  }

  /** Throws {@link BadRecordException} if the columns cannot be stored. */
  public byte[] encode(@Nullable Object[] row) {
    out.reset();
    if (isKey) {
      out.writeByte(StateFormat.ROW);
    }
    for (int i = 0; i < columns.length; i++) {
      codecs[i].write(out, row[columns[i]]);
    }
    if (out.size() > StateFormat.MAX_ENTRY_BYTES) {
      throw new BadRecordException(
          "its "
              + (isKey ? "key" : "row")
              + " is larger than the "
              + StateFormat.MAX_ENTRY_BYTES
              + " bytes that can be stored");
    }
    return out.toByteArray();
  }

  public void decode(byte[] bytes, @Nullable Object[] row) {
    decode(new BinaryInput(bytes), row);
  }

  public void decode(BinaryInput in, @Nullable Object[] row) {
    if (isKey) {
      in.readByte();
    }
    for (int i = 0; i < columns.length; i++) {
      row[columns[i]] = codecs[i].read(in);
    }
  }
}
