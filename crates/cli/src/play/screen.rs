//! Taking over the terminal, and giving it back.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{
    self, Event, KeyEvent, KeyboardEnhancementFlags, PopKeyboardEnhancementFlags,
    PushKeyboardEnhancementFlags,
};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{ExecutableCommand, style};
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use super::Error;
use crate::signals;

type Backend = CrosstermBackend<BufWriter<Box<dyn Write>>>;

/// The play is over: the person quit, a signal came or the terminal is gone.
pub(super) struct Stop;

pub(super) struct Screen {
    /// Never dropped: if the terminal is gone, its `Drop` panics while it tries to say so.
    terminal: ManuallyDrop<Terminal<Backend>>,
    keys: Receiver<KeyEvent>,
    /// The thread that reads keys ends when this is dropped.
    _open: Arc<()>,
}

impl Screen {
    pub(super) fn open() -> Result<Self, Error> {
        let output: Box<dyn Write> = match io::stdin().is_terminal() {
            true if io::stdout().is_terminal() => Box::new(io::stdout()),
            true if io::stderr().is_terminal() => Box::new(io::stderr()),
            _ => return Err(Error::NoTerminal),
        };
        Self::take_over(output).map_err(Error::Terminal)
    }

    fn take_over(output: Box<dyn Write>) -> io::Result<Self> {
        signals::catch_with_hang_up()?;
        // Without colour there is no picture at all, so `NO_COLOR` cannot apply.
        style::force_color_output(true);
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, output));
        let terminal = ManuallyDrop::new(Terminal::new(backend)?);
        terminal::enable_raw_mode()?;
        let open = Arc::new(());
        let mut screen = Self { terminal, keys: read_keys(&open), _open: open };

        let backend = screen.terminal.backend_mut();
        backend.execute(EnterAlternateScreen)?;
        // A terminal that cannot report releases ignores this, and Windows, which refuses it,
        // reports them anyway. Asking first would stall for 2 s wherever nothing answers.
        let releases = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
            | KeyboardEnhancementFlags::REPORT_EVENT_TYPES;
        backend.execute(PushKeyboardEnhancementFlags(releases)).ok();
        Ok(screen)
    }

    /// Draws a frame, and gives its area.
    pub(super) fn draw(&mut self, widget: impl Widget) -> Result<Rect, Stop> {
        let frame = self.terminal.draw(|frame| frame.render_widget(widget, frame.area()));
        frame.map(|frame| frame.area).map_err(|_| Stop)
    }

    /// The next key, if one comes within `patience`.
    pub(super) fn key(&self, patience: Duration) -> Result<Option<KeyEvent>, Stop> {
        match self.keys.recv_timeout(patience) {
            _ if signals::received() => Err(Stop),
            Ok(key) => Ok(Some(key)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Stop),
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Each part is tried whatever became of the last, and there is nowhere to report a failure.
        self.terminal.backend_mut().execute(PopKeyboardEnhancementFlags).ok();
        self.terminal.backend_mut().execute(LeaveAlternateScreen).ok();
        self.terminal.show_cursor().ok();
        terminal::disable_raw_mode().ok();
    }
}

/// Reads on a thread of its own, because crossterm's `poll` never returns after a hang-up.
fn read_keys(open: &Arc<()>) -> Receiver<KeyEvent> {
    let (sender, receiver) = mpsc::channel();
    let open = Arc::downgrade(open);
    thread::spawn(move || -> io::Result<()> {
        while open.strong_count() > 0 {
            if event::poll(Duration::from_millis(50))?
                && let Event::Key(key) = event::read()?
            {
                sender.send(key).ok();
            }
        }
        Ok(())
    });
    receiver
}
