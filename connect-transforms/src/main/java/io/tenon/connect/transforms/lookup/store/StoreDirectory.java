package io.tenon.connect.transforms.lookup.store;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.transforms.lookup.config.TopicLookupOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store's directory, locked so that other workers on the machine that read the same topic cannot
 * use it.
 */
public final class StoreDirectory implements AutoCloseable {
  private static final int MAX_USERS = 100;

  /**
   * The directories that this process has locked. A lock file must not be opened twice, because
   * closing any channel of a file releases the process's lock on that file.
   */
  private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

  final Path path;
  private final FileChannel lock;

  private StoreDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Locks the first free directory of {@code name-0}, {@code name-1} and so on. */
  public static StoreDirectory acquire(Path home, String name) {
    try {
      Path real = Files.createDirectories(home).toRealPath();
      for (int number = 0; number < MAX_USERS; number++) {
        StoreDirectory directory = tryAcquire(real.resolve(name + "-" + number));
        if (directory != null) {
          return directory;
        }
      }
      throw new IOException("each of " + MAX_USERS + " stores of this table is in use");
    } catch (IOException e) {
      throw new MisconfigurationException(
          "cannot keep a store in " + home + "; check " + TopicLookupOptions.DIRECTORY + ": " + e,
          e);
    }
  }

  void deleteContents() throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      LOCKED.remove(path);
    }
  }

  private static @Nullable StoreDirectory tryAcquire(Path path) throws IOException {
    if (!LOCKED.add(path)) {
      return null;
    }
    StoreDirectory directory = null;
    boolean locked = false;
    try {
      // The store holds the topic's data, and its parent may be readable by every user.
      if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createDirectories(
            path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      }
      Files.createDirectories(path);
      directory =
          new StoreDirectory(
              path,
              FileChannel.open(
                  Path.of(path + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE));
      locked = directory.lock.tryLock() != null;
      return locked ? directory : null;
    } finally {
      if (directory == null) {
        LOCKED.remove(path);
      } else if (!locked) {
        directory.close();
      }
    }
  }
}
