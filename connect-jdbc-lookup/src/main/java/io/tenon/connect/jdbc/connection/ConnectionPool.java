package io.tenon.connect.jdbc.connection;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import io.tenon.connect.core.failure.Deadline;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends connections for one piece of work each, under a deadline, and sorts what goes wrong. */
public final class ConnectionPool implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionPool.class);

  /** Lets the server's own time-out come first, which leaves no statement running there. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final HikariDataSource pool;
  private final ErrorClassifier classifier;
  private final Duration timeout;
  private final Map<Connection, Thread> borrowers = new ConcurrentHashMap<>();
  private final Set<Connection> aborting = ConcurrentHashMap.newKeySet();

  /**
   * Work on a connection that starts in auto-commit mode. What it does not commit is rolled back.
   */
  public interface Work<T extends @Nullable Object> {
    T on(Connection connection) throws SQLException;
  }

  /**
   * The pool would close a connection on which a statement was refused as an unsupported feature,
   * and the refusal would then pass for an outage.
   */
  private record KeepAfterRefusal(ErrorClassifier classifier) implements SQLExceptionOverride {
    @java.lang.Override
    public SQLExceptionOverride.Override adjudicate(SQLException failure) {
      return "0A000".equals(failure.getSQLState()) && !classifier.isOutage(failure)
          ? SQLExceptionOverride.Override.DO_NOT_EVICT
          : SQLExceptionOverride.Override.CONTINUE_EVICT;
    }
  }

  /** Returns at once, whether or not the database is there. */
  public ConnectionPool(String name, JdbcConnectionOptions options, Dialect dialect, int size) {
    classifier = dialect.errorClassifier();
    timeout = options.timeout().plus(GRACE);
    HikariConfig config = new HikariConfig();
    config.setPoolName("tenon-" + name);
    config.setDataSource(new SessionDataSource(options, dialect, timeout));
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(1);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(JdbcConnectionOptions.CONNECT_TIMEOUT.toMillis());
    config.setValidationTimeout(JdbcConnectionOptions.CONNECT_TIMEOUT.toMillis() / 2);
    config.setThreadFactory(work -> DriverThreads.create(work, "tenon-pool-" + name));
    config.setExceptionOverride(new KeepAfterRefusal(classifier));
    pool = new HikariDataSource(config);
  }

  /** Runs the work. An {@link SQLException} leaves as one of the three kinds of failure. */
  public <T extends @Nullable Object> T call(Work<T> work) {
    Connection connection = borrow();
    Deadline deadline = new Deadline(timeout, () -> abortAfterTimeout(connection));
    boolean broken = false;
    try {
      return work.on(connection);
    } catch (SQLException e) {
      ConnectException failure =
          classifier.classify(e) == ErrorClassifier.Kind.MISCONFIGURATION && !isAlive(connection)
              ? new OutageException(classifier.explain(e), e)
              : classifier.translate(e);
      broken = failure instanceof OutageException;
      throw failure;
    } catch (OutageException e) {
      broken = true;
      throw e;
    } finally {
      deadline.close();
      giveBack(connection, broken || deadline.hasPassed());
    }
  }

  /** Cuts every connection that is lent, from any thread. */
  public void abort() {
    borrowers.keySet().forEach(this::abort);
  }

  /** Cuts the connection that is lent to one thread, from any other. */
  public void abort(Thread borrower) {
    borrowers.forEach(
        (connection, thread) -> {
          if (thread.equals(borrower)) {
            abort(connection);
          }
        });
  }

  @Override
  public void close() {
    pool.close();
  }

  private Connection borrow() {
    try {
      Connection connection = pool.getConnection();
      borrowers.put(connection, Thread.currentThread());
      return connection;
    } catch (SQLException e) {
      throw classifyBorrowFailure(e);
    }
  }

  /**
   * A pool that runs out of time gives its last failure, if any, as the cause. Only a session that
   * would not open can point at an option. The pool's own checks fail on a dead connection, under
   * any state: MariaDB's driver calls that a syntax error.
   */
  private ConnectException classifyBorrowFailure(SQLException timeout) {
    SQLException last = timeout.getCause() instanceof SQLException cause ? cause : timeout;
    SQLException reason =
        last instanceof SessionDataSource.NotOpened wrapper ? wrapper.reason : last;
    String problem = "cannot connect: " + classifier.explain(reason);
    boolean hasCode = reason.getSQLState() != null || reason.getErrorCode() != 0;
    return last instanceof SessionDataSource.NotOpened && hasCode && !classifier.isOutage(reason)
        ? new MisconfigurationException(
            problem + "; check " + classifier.optionAtFault(reason), reason)
        : new OutageException(problem, reason);
  }

  /** Routers and drivers have many codes for a lost session, and no list holds them all. */
  private static boolean isAlive(Connection connection) {
    try {
      return connection.isValid((int) JdbcConnectionOptions.CONNECT_TIMEOUT.toSeconds());
    } catch (SQLException e) {
      return false;
    }
  }

  private void abortAfterTimeout(Connection connection) {
    LOG.warn("{} cuts a connection that has passed query.timeout.ms", pool.getPoolName());
    abort(connection);
  }

  /** After an outage even a live connection may lead to a server that is no longer the primary. */
  private void giveBack(Connection connection, boolean broken) {
    borrowers.remove(connection);
    if (broken || !release(connection)) {
      abort(connection);
      pool.evictConnection(connection);
    }
  }

  /**
   * The pool rolls back only statements that it saw, and it does not see a COPY. It would commit
   * that.
   */
  private static boolean release(Connection connection) {
    try {
      if (!connection.getAutoCommit()) {
        connection.rollback();
      }
      connection.close();
      return true;
    } catch (SQLException e) {
      LOG.debug("A connection broke after its work was done", e);
      return false;
    }
  }

  /**
   * On a thread of its own: closing a TLS socket waits for a write in progress, and MariaDB's
   * driver waits for a read.
   */
  private void abort(Connection connection) {
    if (aborting.add(connection)) {
      DriverThreads.create(
              () -> {
                try {
                  connection.abort(Runnable::run);
                } catch (SQLException e) {
                  LOG.debug("A connection could not be cut", e);
                } finally {
                  aborting.remove(connection);
                }
              },
              "tenon-abort")
          .start();
    }
  }
}
