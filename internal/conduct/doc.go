// Package conduct is the run: which item is next, when to stop, and the life of one item.
//
// It reaches the world only through the interfaces of Config, so its tests run on fakes.
// It saves before it acts, and every step can be taken again, so a run may be killed at any instant.
//
// # Parts
//
// run.go and item.go tell the story. The work is done by parts that own their state:
//
//   - books write down the state, events, decisions and ticks
//   - the desk takes the person's answers, steering and revisions
//   - the scheduler knows which items are running, and pick.go which is next
//   - the queue lines up the lanes' finished work, so that each item is checked once
//   - a place, the checkout or a lane, holds one item's files
//   - the keeper tells what the person changes in the checkout from what an item does, and guards their files
//   - packages crew, panel, checker and planfile start sessions, ask roles, run checks and follow PLAN.md
//
// # Locks
//
// A goroutine takes locks only in this order:
//
//  1. desk.mu, while notes are acted on
//  2. Run.checkoutFiles, while the checkout is read as a whole or written
//  3. planfile.File's, for one revision of the plan at a time
//  4. scheduler.mu
//  5. stateFile.writing, for one write of the state at a time
//  6. stateFile.mu
//
// The fourth and the last are never held across I/O. Every other lock is held only over its own fields.
package conduct
