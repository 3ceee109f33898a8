package io.tenon.connect.jdbc.source.read;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.OutageException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the rows of one query as fast as the database returns them, so that no transaction stays
 * open while the worker is slow. Rows that do not fit in memory spill to a temporary file.
 */
public final class SpillableRowBuffer implements AutoCloseable {
  private static final int IO_BUFFER_BYTES = 1 << 16;

  private final long maxBytesInMemory;

  /** The newest rows, which come after those in the file. */
  private final List<@Nullable Object[]> inMemory = new ArrayList<>();

  private long bytesInMemory;
  private long rowsInFile;
  private @Nullable FileChannel file;
  private @Nullable DataInputStream in;

  SpillableRowBuffer(long maxBytesInMemory) {
    this.maxBytesInMemory = maxBytesInMemory;
  }

  void add(@Nullable Object[] row, long bytes) {
    inMemory.add(row);
    bytesInMemory += bytes;
    if (bytesInMemory > maxBytesInMemory) {
      try {
        spill();
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  /** The rows in the order in which they were added. It may be called once, after the last add. */
  Iterator<@Nullable Object[]> replay() {
    Iterator<@Nullable Object[]> newest = inMemory.iterator();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rowsInFile > 0 || newest.hasNext();
      }

      @Override
      public @Nullable Object[] next() {
        return rowsInFile > 0 ? readFromFile() : newest.next();
      }
    };
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void spill() throws IOException {
    if (file == null) {
      file =
          FileChannel.open(
              Files.createTempFile("tenon-rows", null),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    }
    // Closing the stream would close the file, and so delete it.
    DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(Channels.newOutputStream(file), IO_BUFFER_BYTES));
    for (@Nullable Object[] row : inMemory) {
      SpillFormat.writeRow(out, row);
    }
    out.flush();
    rowsInFile += inMemory.size();
    inMemory.clear();
    bytesInMemory = 0;
  }

  private @Nullable Object[] readFromFile() {
    try {
      if (in == null) {
        in =
            new DataInputStream(
                new BufferedInputStream(
                    Channels.newInputStream(requireNonNull(file).position(0)), IO_BUFFER_BYTES));
      }
      rowsInFile--;
      return SpillFormat.readRow(in);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static OutageException failure(IOException cause) {
    return new OutageException(
        "cannot keep a query's rows in java.io.tmpdir: " + cause.getMessage(), cause);
  }
}
