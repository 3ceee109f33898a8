package io.tenon.connect.jdbc.source.read;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.OutageException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one query, taken as fast as the database gives them, so that no transaction waits for
 * the worker. What does not fit in memory waits in a temporary file.
 */
public final class SpillableRowBuffer implements AutoCloseable {
  private static final long BYTES_IN_MEMORY = 16L << 20;
  private static final int BUFFER = 1 << 16;

  private final List<@Nullable Object[]> last = new ArrayList<>();
  private long lastBytes;
  private int chunksInFile;
  private @Nullable FileChannel file;
  private @Nullable ObjectOutputStream out;
  private @Nullable ObjectInputStream in;

  void add(@Nullable Object[] row, long bytes) {
    last.add(row);
    lastBytes += bytes;
    if (lastBytes > BYTES_IN_MEMORY) {
      try {
        spill();
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  /** The rows in their order. Once only. */
  Iterator<@Nullable Object[]> replay() {
    return new Iterator<>() {
      private Iterator<@Nullable Object[]> chunk = Collections.emptyIterator();
      private int chunksLeft = chunksInFile + (last.isEmpty() ? 0 : 1);

      @Override
      public boolean hasNext() {
        return chunk.hasNext() || chunksLeft > 0;
      }

      @Override
      public @Nullable Object[] next() {
        if (!chunk.hasNext()) {
          chunksLeft--;
          chunk = (chunksInFile > 0 ? readChunk() : last).iterator();
        }
        return chunk.next();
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
    if (out == null) {
      file =
          FileChannel.open(
              Files.createTempFile("tenon-rows", null),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      out =
          new ObjectOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER));
    }
    out.writeObject(last);
    out.reset();
    out.flush();
    chunksInFile++;
    last.clear();
    lastBytes = 0;
  }

  @SuppressWarnings("unchecked") // The file has no name, and only this object writes it.
  private List<@Nullable Object[]> readChunk() {
    try {
      if (in == null) {
        in =
            new ObjectInputStream(
                new BufferedInputStream(
                    Channels.newInputStream(requireNonNull(file).position(0)), BUFFER));
      }
      chunksInFile--;
      return (List<@Nullable Object[]>) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw failure(e);
    }
  }

  private static OutageException failure(Exception cause) {
    return new OutageException(
        "cannot keep a query's rows in java.io.tmpdir: " + cause.getMessage(), cause);
  }
}
