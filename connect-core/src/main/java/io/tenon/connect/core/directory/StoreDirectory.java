package io.tenon.connect.core.directory;

import io.tenon.connect.core.failure.MisconfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store's directory, locked so that no other task or worker on the machine can use it. */
public final class StoreDirectory implements AutoCloseable {
  private static final int MAX_USERS = 100;

  /**
   * The directories that this process has locked. A lock file must not be opened twice, because
   * closing any channel of a file releases the process's lock on that file.
   */
  private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  private StoreDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Returns the directory that an option names, or the default if the option is empty. */
  public static Path home(String configured) {
    return configured.isEmpty()
        ? Path.of(System.getProperty("java.io.tmpdir"), "tenon-connect")
        : Path.of(configured);
  }

  /**
   * Locks the first free directory of {@code name-0}, {@code name-1} and so on.
   *
   * @param option the option that names {@code home}, for errors
   */
  public static StoreDirectory acquire(Path home, String name, String option) {
    try {
      Path real = Files.createDirectories(home).toRealPath();
      for (int number = 0; number < MAX_USERS; number++) {
        StoreDirectory directory = tryAcquire(real.resolve(name + "-" + number));
        if (directory != null) {
          return directory;
        }
      }
      throw new IOException("each of " + MAX_USERS + " stores of this name is in use");
    } catch (IOException e) {
      throw new MisconfigurationException(
          "cannot keep a store in " + home + "; check " + option + ": " + e, e);
    }
  }

  public Path path() {
    return path;
  }

  public void deleteContents() throws IOException {
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.skip(1).sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  /**
   * Deletes the directory. The lock file may go only if the name will never be acquired again,
   * because two processes could otherwise lock two files of that name.
   */
  public void delete(boolean withLockFile) throws IOException {
    deleteContents();
    Files.delete(path);
    if (withLockFile) {
      Files.delete(Path.of(path + ".lock"));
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

  /** Locks a directory, given by its real path. Returns null if the directory is in use. */
  public static @Nullable StoreDirectory tryAcquire(Path path) throws IOException {
    if (!LOCKED.add(path)) {
      return null;
    }
    StoreDirectory directory = null;
    boolean locked = false;
    try {
      // The store holds the data of topics, and its parent may be readable by every user.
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
